package org.kubeflow.profiles.preflight;

import com.fasterxml.jackson.databind.JsonNode;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.Stream;
import org.kubeflow.profiles.api.Kinds;
import org.kubeflow.profiles.api.ResourceKind;
import org.kubeflow.profiles.desired.Desired;
import org.kubeflow.profiles.desired.SccGrants;
import org.kubeflow.profiles.desired.Wanted;

/**
 * What a caller means to do to one object. With no verbs, it only tells of a role that a binding refers to.
 *
 * @param exists whether the object would be patched, and not created
 * @param changesOwners whether that patch would change its ownerReferences
 * @param namespaceExists if not, only cluster-wide grants can count, and nothing can be rehearsed
 * @param anyName whether the verbs are wanted for every object of the kind, as they are for what Profiles bring
 */
public record Intent(
        ResourceKind kind,
        JsonNode object,
        List<String> verbs,
        boolean exists,
        boolean changesOwners,
        boolean namespaceExists,
        boolean anyName) {
    /** Requests that carry no object worth checking. An empty namespace or name means any. */
    public static Intent on(ResourceKind kind, String namespace, String name, String... verbs) {
        return new Intent(kind, kind.newObject(namespace, name), List.of(verbs), true, false, true, false);
    }

    public static Intent toWatch(ResourceKind kind) {
        return on(kind, "", "", "list", "watch");
    }

    /** Making an object and keeping it right, which takes reading, repairing and in the end removing it. */
    public static Intent toManage(Wanted wanted, boolean exists, boolean namespaceExists) {
        List<String> verbs = wanted.kept() && !Kinds.grantsAccess(wanted.kind())
                ? List.of("get", "create", "patch")
                : List.of("get", "create", "patch", "delete");
        return new Intent(
                wanted.kind(),
                wanted.object(),
                verbs,
                exists,
                exists && wanted.metadata().has("ownerReferences"),
                namespaceExists,
                true);
    }

    /** The roles that a Profile's bindings refer to and whose rules we know without asking. */
    public static List<Intent> knownRoles(Desired desired) {
        List<Intent> roles = new ArrayList<>();
        Stream.concat(desired.shared().stream(), desired.objects().stream()).forEach(wanted -> {
            String role = wanted.object().path("roleRef").path("name").asText();
            if (wanted.object().has("rules")) {
                roles.add(known(wanted.kind(), wanted.object()));
            } else if (role.startsWith(SccGrants.BUILT_IN_ROLE_PREFIX)) {
                roles.add(known(
                        Kinds.CLUSTER_ROLE,
                        SccGrants.useRole(
                                Kinds.CLUSTER_ROLE.newObject("", role),
                                role.substring(SccGrants.BUILT_IN_ROLE_PREFIX.length()))));
            }
        });
        return roles;
    }

    private static Intent known(ResourceKind kind, JsonNode role) {
        return new Intent(kind, role, List.of(), true, false, false, false);
    }

    public String name() {
        return object.path("metadata").path("name").asText();
    }

    public String namespace() {
        return kind.namespaced() ? object.path("metadata").path("namespace").asText() : "";
    }

    /** The namespace whose grants count. */
    String scope() {
        return namespaceExists ? namespace() : "";
    }

    boolean writes() {
        return verbs.contains("create") || verbs.contains("patch") || verbs.contains("update");
    }

    String describe() {
        return (kind.kind() + " " + (anyName ? "objects" : name())).strip();
    }
}
