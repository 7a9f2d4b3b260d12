package org.kubeflow.profiles.cli;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import org.kubeflow.profiles.api.Json;
import org.kubeflow.profiles.api.Kinds;
import org.kubeflow.profiles.api.Profile;
import org.kubeflow.profiles.api.ResourceKind;
import org.kubeflow.profiles.api.Subject;
import org.kubeflow.profiles.api.SubjectKind;
import org.kubeflow.profiles.config.Settings;
import org.kubeflow.profiles.plan.LiveResource;
import org.kubeflow.profiles.plan.ResourceOwnership;

/** Collects everything that one subject holds in the namespaces of Profiles. */
final class AccessReport {
    private final String name;
    private final @Nullable String kind;
    private final Settings.Istio istio;
    private final Map<String, Profile> byNamespace = new HashMap<>();
    private final List<ObjectNode> rows = new ArrayList<>();

    /** @param kind User or Group; none for both */
    AccessReport(String name, @Nullable String kind, Settings.Istio istio) {
        this.name = name;
        this.kind = kind;
        this.istio = istio;
    }

    List<ObjectNode> rows() {
        return rows.stream()
                .sorted(Comparator.comparing(row -> row.path("profile").asText()))
                .toList();
    }

    /** An entry counts before it has a binding, since the operator would make one. */
    void addSpec(Profile profile, Optional<String> held) {
        held.ifPresent(namespace -> byNamespace.put(namespace, profile));
        String namespace = held.orElse("");
        Stream.ofNullable(profile.spec().owner())
                .forEach(owner -> addEntry(profile, namespace, owner, "owner", "spec.owner"));
        profile.spec()
                .contributors()
                .forEach(contributor -> addEntry(
                        profile,
                        namespace,
                        contributor.subject(),
                        contributor.role() == null ? "" : contributor.role().text(),
                        "spec.contributors"));
    }

    private void addEntry(Profile profile, String namespace, Subject subject, String role, String field) {
        JsonNode json = Json.tree(subject);
        var grant = new RoleGrant(json.path("kind").asText(), Subject.userName(json, namespace), role);
        if (isMeant(grant.kind(), grant.name())) {
            add(profile.name(), namespace, grant, field, "Profile");
        }
    }

    void addBinding(ResourceKind bindingKind, JsonNode binding) {
        RoleGrant.in(binding).stream()
                .filter(grant -> isMeant(grant.kind(), grant.name()))
                .distinct()
                .forEach(grant -> addObject(bindingKind, binding, grant));
    }

    void addPolicy(JsonNode policy) {

        boolean admits = policy.at("/spec/action").asText("ALLOW").equals("ALLOW")
                && policy.at("/spec/rules")
                        .valueStream()
                        .flatMap(rule -> rule.path("when").valueStream())
                        .flatMap(condition -> Json.strings(condition.path("values")).stream())
                        .anyMatch(value -> value.equals(name) || value.equals(istio.useridPrefix() + name));
        if (admits) {
            addObject(Kinds.AUTHORIZATION_POLICY, policy, new RoleGrant(SubjectKind.USER.text(), name, "mesh traffic"));
        }
    }

    private void addObject(ResourceKind objectKind, JsonNode object, RoleGrant grant) {
        LiveResource seen = LiveResource.of(objectKind, object);
        String through = objectKind.kind() + "/" + seen.name();
        Profile profile = byNamespace.get(seen.namespace());
        if (!objectKind.namespaced()) {
            add("*", "*", grant, through, "other");
        } else if (profile != null) {
            add(
                    profile.name(),
                    seen.namespace(),
                    grant,
                    through,
                    new ResourceOwnership(profile, false, (uid, profileUid) -> false).owns(seen) ? "Profile" : "other");
        }
    }

    boolean isMeant(String subjectKind, String subjectName) {
        return subjectName.equals(name)
                && (kind == null || kind.equalsIgnoreCase("group") == subjectKind.equals(SubjectKind.GROUP.text()));
    }

    private void add(String profile, String namespace, RoleGrant grant, String through, String managedBy) {
        rows.add(Json.object()
                .put("profile", profile)
                .put("namespace", namespace)
                .put("kind", grant.kind())
                .put("role", grant.role())
                .put("through", through)
                .put("managedBy", managedBy));
    }
}
