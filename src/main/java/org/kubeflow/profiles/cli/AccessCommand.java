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
import org.kubeflow.profiles.apply.Observed;
import org.kubeflow.profiles.config.Settings;
import org.kubeflow.profiles.namespaces.Locator;
import org.kubeflow.profiles.namespaces.Placement;
import org.kubeflow.profiles.platform.ApiServer;
import org.kubeflow.profiles.platform.Discovery;
import picocli.CommandLine.Command;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;

@Command(
        name = "access",
        description = {
            "Lists everything that one user, group or service account holds in the namespaces of all Profiles.",
            "The cluster does not know who is in a group, so ask about a person's groups one by one."
        },
        footer = {
            "  ${ROOT-COMMAND-NAME} access ada@example.test",
            "  ${ROOT-COMMAND-NAME} access vision-team --kind Group -o json",
            "  ${ROOT-COMMAND-NAME} access system:serviceaccount:ci:deployer"
        })
final class AccessCommand extends ActingCommand {
    @Parameters(paramLabel = "NAME", description = "The name, exactly as the cluster authenticates it.")
    String name = "";

    @Option(names = "--kind", paramLabel = "KIND", description = "User or Group. Default: both.")
    @Nullable
    String kind;

    private final Map<String, Profile> byNamespace = new HashMap<>();
    private final List<ObjectNode> rows = new ArrayList<>();

    @Override
    public Integer call() {
        Format format = format(Format.TABLE);
        if (kind != null && !kind.matches("(?i)user|group")) {
            throw new CannotRun(
                    "--kind is User or Group. Name a service account as system:serviceaccount:NAMESPACE:NAME");
        }
        return launchAsUser(() -> {
            ApiServer server = Launcher.service(ApiServer.class);
            loadProfiles();
            storedProfiles().forEach(this::addSpec);
            server.forEach(Kinds.ROLE_BINDING, "", "", binding -> addBinding(Kinds.ROLE_BINDING, binding));
            server.forEach(
                    Kinds.CLUSTER_ROLE_BINDING, "", "", binding -> addBinding(Kinds.CLUSTER_ROLE_BINDING, binding));
            Launcher.service(Discovery.class)
                    .authorizationPolicy()
                    .filter(policies -> isMeant(SubjectKind.USER.text(), name))
                    .ifPresent(policies -> server.forEach(policies, "", "", this::addPolicy));
            rows.sort(Comparator.comparing(row -> row.path("profile").asText()));
            ObjectNode report = Json.object().put("name", name);
            report.putArray("access").addAll(rows);
            format.print(report, () -> {
                if (rows.isEmpty()) {
                    Output.line(name + " holds nothing in the namespace of any Profile.");
                } else {
                    Output.table(report.path("access"), "profile", "namespace", "kind", "role", "through", "managedBy");
                }
            });
            return Launcher.FINE;
        });
    }

    /** An entry counts before it has a binding, since the operator would make one. */
    private void addSpec(Profile profile) {
        Optional<String> held = profile.status().namespaceUID().isEmpty()
                ? Launcher.service(Locator.class).held(profile).map(Placement::name)
                : Optional.of(profile.status().namespace());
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
        var holding = new Holding(json.path("kind").asText(), Holding.userName(json, namespace), role);
        if (isMeant(holding.kind(), holding.name())) {
            add(profile.name(), namespace, holding, field, "Profile");
        }
    }

    private void addBinding(ResourceKind bindingKind, JsonNode binding) {
        Holding.in(binding).stream()
                .filter(holding -> isMeant(holding.kind(), holding.name()))
                .distinct()
                .forEach(holding -> addObject(bindingKind, binding, holding));
    }

    private void addPolicy(JsonNode policy) {
        Settings.Istio istio = Launcher.service(Settings.class).istio();
        boolean admits = policy.at("/spec/action").asText("ALLOW").equals("ALLOW")
                && policy.at("/spec/rules")
                        .valueStream()
                        .flatMap(rule -> rule.path("when").valueStream())
                        .flatMap(condition -> Json.strings(condition.path("values")).stream())
                        .anyMatch(value -> value.equals(name) || value.equals(istio.useridPrefix() + name));
        if (admits) {
            addObject(Kinds.AUTHORIZATION_POLICY, policy, new Holding(SubjectKind.USER.text(), name, "mesh traffic"));
        }
    }

    private void addObject(ResourceKind objectKind, JsonNode object, Holding holding) {
        Observed seen = Observed.of(objectKind, object);
        String through = objectKind.kind() + "/" + seen.name();
        Profile profile = byNamespace.get(seen.namespace());
        if (!objectKind.namespaced()) {
            add("*", "*", holding, through, "other");
        } else if (profile != null) {
            add(
                    profile.name(),
                    seen.namespace(),
                    holding,
                    through,
                    seen.refersTo(profile) || seen.labelledFor(profile) ? "Profile" : "other");
        }
    }

    private boolean isMeant(String subjectKind, String subjectName) {
        return subjectName.equals(name)
                && (kind == null || kind.equalsIgnoreCase("group") == subjectKind.equals(SubjectKind.GROUP.text()));
    }

    private void add(String profile, String namespace, Holding holding, String through, String managedBy) {
        rows.add(Json.object()
                .put("profile", profile)
                .put("namespace", namespace)
                .put("kind", holding.kind())
                .put("role", holding.role())
                .put("through", through)
                .put("managedBy", managedBy));
    }
}
