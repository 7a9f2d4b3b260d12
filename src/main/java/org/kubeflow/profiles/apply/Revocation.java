package org.kubeflow.profiles.apply;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ArrayNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.Function;
import java.util.function.Predicate;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import org.kubeflow.profiles.api.Kinds;
import org.kubeflow.profiles.api.Marks;
import org.kubeflow.profiles.desired.CloudIdentity;
import org.kubeflow.profiles.desired.ContentHash;
import org.kubeflow.profiles.desired.Wanted;

/** How one object loses the access that is no longer wanted, while its Profile cannot be provisioned. None is granted. */
public sealed interface Revocation {
    Observed live();

    /** A binding or policy that is not wanted at all. */
    record Removal(Observed live) implements Revocation {}

    /** A binding or policy that differs from the wanted one, and so may admit too many. */
    record Narrowing(Observed live, Wanted wanted) implements Revocation {
        /** The object with only the subjects or rules that are both there and wanted, if it has others. */
        public Optional<ObjectNode> narrow(JsonNode object) {
            if (!object.path("spec").path("action").asText("ALLOW").equals("ALLOW")) {
                return Optional.empty();
            }
            boolean binding = live.kind().is(Kinds.ROLE_BINDING);
            ObjectNode narrowed = object.deepCopy();
            String list = binding ? "/subjects" : "/spec/rules";
            Function<JsonNode, Object> identity = binding ? ContentHash::identity : rule -> rule;
            Set<Object> allowed =
                    wanted.object().at(list).valueStream().map(identity).collect(Collectors.toSet());
            if (narrowed.at(list) instanceof ArrayNode entries) {
                entries.removeIf(entry -> !allowed.contains(identity.apply(entry)));
            }
            return narrowed.equals(object) ? Optional.empty() : Optional.of(narrowed);
        }

        /** An empty binding goes. An empty policy stays: with no ALLOW policy, Istio admits everybody. */
        public boolean isWorthKeeping(JsonNode narrowed) {
            return !live.kind().is(Kinds.ROLE_BINDING)
                    || !narrowed.path("subjects").isEmpty();
        }
    }

    /** A service account that has a cloud identity from us, other than the wanted one. */
    record IdentityLoss(Observed live, Wanted wanted) implements Revocation {
        public Difference differenceFrom(Observed now) {
            KeyEdit annotations = KeyEdit.none();
            Stream.of(CloudIdentity.Provider.values())
                    .map(CloudIdentity.Provider::annotation)
                    .filter(Marks.split(now.annotation(Marks.MANAGED_ANNOTATIONS))::contains)
                    .filter(key -> now.annotations().containsKey(key)
                            && !now.annotation(key)
                                    .equals(Observed.asKept(
                                            key, wanted.annotations().getOrDefault(key, ""))))
                    .forEach(annotations.remove()::add);
            return Difference.ofAnnotations(annotations);
        }
    }

    /** @param undecided the objects that stay although they are not among the wanted ones */
    static List<Revocation> of(
            List<Wanted> objects, List<Observed> existing, Tenancy tenancy, Predicate<Observed> undecided) {
        Map<String, Observed> byId = new HashMap<>();
        existing.forEach(live -> byId.put(live.id(), live));
        Map<String, Wanted> wanted = new HashMap<>();
        objects.stream()
                .map(object -> Plan.named(object, byId, tenancy))
                .forEach(object -> wanted.put(object.id(), object));
        return existing.stream()
                .flatMap(live -> of(wanted.get(live.id()), live, tenancy, undecided).stream())
                .toList();
    }

    private static Optional<Revocation> of(
            @Nullable Wanted wanted, Observed live, Tenancy tenancy, Predicate<Observed> undecided) {
        if (wanted == null) {
            return Kinds.grantsAccess(live.kind()) && tenancy.owns(live) && !undecided.test(live)
                    ? Optional.of(new Removal(live))
                    : Optional.empty();
        }
        if (live.kind().is(Kinds.SERVICE_ACCOUNT)) {
            var loss = new IdentityLoss(live, wanted);
            return loss.differenceFrom(live).isEmpty() ? Optional.empty() : Optional.of(loss);
        }
        String renderedFor = live.annotation(Marks.RENDERED_FOR);
        boolean forFormerOwner =
                !renderedFor.isEmpty() && !renderedFor.equals(tenancy.profile().ownerName());
        return Kinds.grantsAccess(live.kind())
                        && tenancy.claim(wanted, live).isPresent()
                        && (!wanted.once() || forFormerOwner)
                        && !live.body().satisfies(live.kind(), wanted.object())
                ? Optional.of(new Narrowing(live, wanted))
                : Optional.empty();
    }
}
