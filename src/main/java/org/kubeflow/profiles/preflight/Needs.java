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

/**
 * The rights that a batch of intents needs, derived from the objects themselves.
 *
 * @param plain each as the gap that it would be if it were missing
 */
record Needs(List<Gap> plain, List<Escalation> escalations) {
    private static final Set<String> NEVER_NAMED = Set.of("create", "deletecollection");

    /** @param kinds looks up the kind of an owner by its apiVersion and kind */
    static Needs of(List<Intent> batch, BiFunction<String, String, Optional<ResourceKind>> kinds) {
        var needs = new Needs(new ArrayList<>(), new ArrayList<>());
        for (Intent intent : batch) {
            intent.verbs()
                    .forEach(verb ->
                            needs.plain.add(new Gap(right(verb, intent), "to " + verb + " " + intent.describe())));
            if (intent.writes()) {
                needs.addForOwners(intent, kinds);
                needs.addEscalation(intent, batch);
            }
        }
        return needs;
    }

    private static Right right(String verb, Intent intent) {
        boolean named = !NEVER_NAMED.contains(verb);
        // A request for one Namespace is authorized inside that namespace.
        boolean inItself = intent.kind().is(Kinds.NAMESPACE) && named && intent.exists();
        return Right.on(
                verb,
                intent.kind(),
                inItself ? intent.name() : intent.scope(),
                named && !intent.anyName() ? intent.name() : "");
    }

    /** What the admission plugin OwnerReferencesPermissionEnforcement demands. */
    private void addForOwners(Intent intent, BiFunction<String, String, Optional<ResourceKind>> kinds) {
        if (intent.changesOwners()) {
            plain.add(new Gap(right("delete", intent), "to change the ownerReferences of " + intent.describe()));
        } else if (intent.exists()) {
            return;
        }
        for (JsonNode owner : intent.object().path("metadata").path("ownerReferences")) {
            if (owner.path("blockOwnerDeletion").asBoolean()) {
                kinds.apply(
                                owner.path("apiVersion").asText(),
                                owner.path("kind").asText())
                        .ifPresent(kind -> plain.add(new Gap(
                                new Right(
                                        "update",
                                        kind.group(),
                                        kind.plural() + "/finalizers",
                                        intent.anyName()
                                                ? ""
                                                : owner.path("name").asText(),
                                        kind.namespaced() ? intent.scope() : "",
                                        ""),
                                "to set blockOwnerDeletion on " + intent.describe())));
            }
        }
    }

    private void addEscalation(Intent intent, List<Intent> batch) {
        JsonNode object = intent.object();
        if (intent.kind().is(Kinds.ROLE) || intent.kind().is(Kinds.CLUSTER_ROLE)) {
            boolean aggregated =
                    !object.path("aggregationRule").path("clusterRoleSelectors").isEmpty();
            // A POST has no name in its URL, so escalate limited to a name does not help it.
            Right escalate = Right.on("escalate", intent.kind(), intent.scope(), intent.exists() ? intent.name() : "");
            escalations.add(new Escalation(
                    intent,
                    escalate,
                    aggregated ? Escalation.EVERYTHING : Rules.split(object.path("rules"), intent.scope())));
        } else if (object.has("roleRef") && intent.kind().group().equals(Kinds.RBAC)) {
            ResourceKind roleKind = roleKind(object);
            String role = object.path("roleRef").path("name").asText();
            List<Right> granted = batch.stream()
                    .filter(other -> other.kind().is(roleKind)
                            && other.name().equals(role)
                            && (!roleKind.namespaced() || other.namespace().equals(intent.namespace())))
                    .filter(other -> !other.object().has("aggregationRule")
                            && (other.writes() || other.verbs().isEmpty()))
                    .findFirst()
                    .map(other -> Rules.split(other.object().path("rules"), intent.scope()))
                    .orElse(null);
            escalations.add(new Escalation(intent, Right.on("bind", roleKind, intent.scope(), role), granted));
        }
    }

    static ResourceKind roleKind(JsonNode binding) {
        return binding.path("roleRef").path("kind").asText().equals(Kinds.ROLE.kind())
                ? Kinds.ROLE
                : Kinds.CLUSTER_ROLE;
    }

    /** What a caller who holds nothing would have to be given. */
    List<Right> fromScratch() {
        Stream<Gap> cures = escalations.stream()
                .flatMap(escalation ->
                        escalation.cure(Objects.requireNonNullElse(escalation.granted(), List.of())).stream());
        return Stream.concat(plain.stream(), cures).map(Gap::right).toList();
    }
}
