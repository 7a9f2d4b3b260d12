package org.kubeflow.profiles.preflight;

import com.fasterxml.jackson.databind.JsonNode;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.function.BiFunction;
import java.util.stream.Stream;
import org.kubeflow.profiles.api.Kinds;
import org.kubeflow.profiles.api.ResourceKind;
import org.kubeflow.profiles.plan.Operation;

/**
 * The permissions that a batch of intents needs, derived from the objects themselves.
 *
 * @param plain each as it would be reported if it were missing
 */
record RequiredPermissions(List<MissingPermission> plain, List<Escalation> escalations) {
    private static final Set<String> NEVER_NAMED = Set.of("create", "deletecollection");

    /** @param kinds looks up the kind of an owner by its apiVersion and kind */
    static RequiredPermissions of(List<Operation> batch, BiFunction<String, String, Optional<ResourceKind>> kinds) {
        var needs = new RequiredPermissions(new ArrayList<>(), new ArrayList<>());
        for (Operation operation : batch) {
            operation
                    .verbs()
                    .forEach(verb -> needs.plain.add(new MissingPermission(
                            permission(verb, operation), "to " + verb + " " + operation.describe())));
            if (operation.writes()) {
                needs.addForOwners(operation, kinds);
                needs.addEscalation(operation, batch);
            }
        }
        return needs;
    }

    private static Permission permission(String verb, Operation operation) {
        boolean named = !NEVER_NAMED.contains(verb);
        // A request for one Namespace is authorized inside that namespace.
        boolean inItself = operation.kind().is(Kinds.NAMESPACE) && named && operation.exists();
        return Permission.on(
                verb,
                operation.kind(),
                inItself ? operation.name() : operation.scope(),
                named && !operation.anyName() ? operation.name() : "");
    }

    /** What the admission plugin OwnerReferencesPermissionEnforcement demands. */
    private void addForOwners(Operation operation, BiFunction<String, String, Optional<ResourceKind>> kinds) {
        if (operation.changesOwners()) {
            plain.add(new MissingPermission(
                    permission("delete", operation), "to change the ownerReferences of " + operation.describe()));
        } else if (operation.exists()) {
            return;
        }
        for (JsonNode owner : operation.object().path("metadata").path("ownerReferences")) {
            if (owner.path("blockOwnerDeletion").asBoolean()) {
                kinds.apply(
                                owner.path("apiVersion").asText(),
                                owner.path("kind").asText())
                        .ifPresent(kind -> plain.add(new MissingPermission(
                                new Permission(
                                        "update",
                                        kind.group(),
                                        kind.plural() + "/finalizers",
                                        operation.anyName()
                                                ? ""
                                                : owner.path("name").asText(),
                                        kind.namespaced() ? operation.scope() : "",
                                        ""),
                                "to set blockOwnerDeletion on " + operation.describe())));
            }
        }
    }

    private void addEscalation(Operation operation, List<Operation> batch) {
        JsonNode object = operation.object();
        if (operation.kind().is(Kinds.ROLE) || operation.kind().is(Kinds.CLUSTER_ROLE)) {
            boolean aggregated =
                    !object.path("aggregationRule").path("clusterRoleSelectors").isEmpty();
            // A POST has no name in its URL, so escalate limited to a name does not help it.
            Permission escalate = Permission.on(
                    "escalate", operation.kind(), operation.scope(), operation.exists() ? operation.name() : "");
            escalations.add(new Escalation(
                    operation,
                    escalate,
                    aggregated ? Escalation.EVERYTHING : Rules.split(object.path("rules"), operation.scope())));
        } else if (object.has("roleRef") && operation.kind().group().equals(Kinds.RBAC)) {
            ResourceKind roleKind = roleKind(object);
            String role = object.path("roleRef").path("name").asText();
            List<Permission> granted = batch.stream()
                    .filter(other -> other.kind().is(roleKind)
                            && other.name().equals(role)
                            && (!roleKind.namespaced() || other.namespace().equals(operation.namespace())))
                    .filter(other -> !other.object().has("aggregationRule")
                            && (other.writes() || other.verbs().isEmpty()))
                    .findFirst()
                    .map(other -> Rules.split(other.object().path("rules"), operation.scope()))
                    .orElse(null);
            escalations.add(
                    new Escalation(operation, Permission.on("bind", roleKind, operation.scope(), role), granted));
        }
    }

    static ResourceKind roleKind(JsonNode binding) {
        return binding.path("roleRef").path("kind").asText().equals(Kinds.ROLE.kind())
                ? Kinds.ROLE
                : Kinds.CLUSTER_ROLE;
    }

    /** Whether any of these missing permissions is one that the batch needs. */
    boolean includeAnyOf(Set<Permission> missing) {
        return plain.stream().anyMatch(need -> missing.contains(need.permission()))
                || escalations.stream()
                        .anyMatch(escalation -> missing.contains(escalation.bypass())
                                || Objects.requireNonNullElse(escalation.granted(), List.<Permission>of()).stream()
                                        .anyMatch(missing::contains));
    }

    /** What a caller who holds nothing would have to be given. */
    List<Permission> fromScratch() {
        Stream<MissingPermission> fixes = escalations.stream()
                .flatMap(escalation ->
                        escalation.fix(Objects.requireNonNullElse(escalation.granted(), List.of())).stream());
        return Stream.concat(plain.stream(), fixes)
                .map(MissingPermission::permission)
                .toList();
    }
}
