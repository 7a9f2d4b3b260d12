package org.kubeflow.profiles.apply;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ArrayNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import jakarta.inject.Singleton;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.Consumer;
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
import org.kubeflow.profiles.platform.ApiException;
import org.kubeflow.profiles.platform.ApiServer;

/**
 * Takes away access that is no longer wanted, and grants none. It runs whenever a Profile cannot be provisioned in
 * full, so that a former owner or contributor never waits on anything else.
 */
@Singleton
public class Revoker {
    private final ApiServer server;
    private final Writer writer;

    public Revoker(ApiServer server, Writer writer) {
        this.server = server;
        this.writer = writer;
    }

    /**
     * Tries every object before it throws the first failure.
     *
     * @param undecided the objects that stay although they are not among the wanted ones
     */
    public void revoke(
            List<Wanted> objects,
            List<Observed> existing,
            Tenancy tenancy,
            Predicate<Observed> undecided,
            Consumer<Change> changes) {
        Map<String, Observed> byId = new HashMap<>();
        existing.forEach(live -> byId.put(live.id(), live));
        Map<String, Wanted> wanted = new HashMap<>();
        objects.stream()
                .map(object -> Plan.named(object, byId, tenancy))
                .forEach(object -> wanted.put(object.id(), object));
        Batch.tryEach(existing, live -> {
            if (Kinds.grantsAccess(live.kind())) {
                revoke(wanted.get(live.id()), live, tenancy, undecided).ifPresent(changes);
            } else if (live.kind().is(Kinds.SERVICE_ACCOUNT) && wanted.containsKey(live.id())) {
                revokeCloudIdentity(wanted.get(live.id()), live).ifPresent(changes);
            }
        });
    }

    private Optional<Change> revokeCloudIdentity(Wanted account, Observed live) {
        boolean wrote = writer.edit(live, now -> {
            KeyEdit annotations = KeyEdit.none();
            Stream.of(CloudIdentity.Provider.values())
                    .map(CloudIdentity.Provider::annotation)
                    .filter(Marks.split(now.annotation(Marks.MANAGED_ANNOTATIONS))::contains)
                    .filter(key -> now.annotations().containsKey(key)
                            && !now.annotation(key)
                                    .equals(Observed.asKept(
                                            key, account.annotations().getOrDefault(key, ""))))
                    .forEach(annotations.remove()::add);
            return Difference.ofAnnotations(annotations);
        });
        return wrote ? Optional.of(new Change(Change.Action.UPDATED, live)) : Optional.empty();
    }

    private Optional<Change> revoke(
            @Nullable Wanted wanted, Observed live, Tenancy tenancy, Predicate<Observed> undecided) {
        if (wanted == null) {
            return tenancy.owns(live) && !undecided.test(live) ? writer.retire(live) : Optional.empty();
        }
        String renderedFor = live.annotation(Marks.RENDERED_FOR);
        boolean forFormerOwner =
                !renderedFor.isEmpty() && !renderedFor.equals(tenancy.profile().ownerName());
        if (tenancy.claim(wanted, live).isEmpty()
                || (wanted.once() && !forFormerOwner)
                || live.body().satisfies(live.kind(), wanted.object())) {
            return Optional.empty();
        }
        return server.get(live.kind(), live.namespace(), live.name()).flatMap(object -> narrow(wanted, object));
    }

    /** Keeps the subjects or rules that are both there and wanted. */
    private Optional<Change> narrow(Wanted wanted, JsonNode object) {
        Observed live = Observed.of(wanted.kind(), object);
        boolean binding = live.kind().is(Kinds.ROLE_BINDING);
        if (!object.path("spec").path("action").asText("ALLOW").equals("ALLOW")) {
            return Optional.empty();
        }
        ObjectNode narrowed = object.deepCopy();
        String list = binding ? "/subjects" : "/spec/rules";
        Function<JsonNode, Object> identity = binding ? ContentHash::identity : rule -> rule;
        Set<Object> allowed =
                wanted.object().at(list).valueStream().map(identity).collect(Collectors.toSet());
        if (narrowed.at(list) instanceof ArrayNode entries) {
            entries.removeIf(entry -> !allowed.contains(identity.apply(entry)));
        }
        if (narrowed.equals(object)) {
            return Optional.empty();
        }
        // A policy is emptied and not deleted if that can be done: with no ALLOW policy, Istio admits everybody.
        if (!binding || !narrowed.at(list).isEmpty()) {
            try {
                return Optional.of(new Change(
                        Change.Action.UPDATED,
                        writer.patch(live, new Difference(KeyEdit.none(), KeyEdit.none(), false, true), narrowed)));
            } catch (ApiException e) {
                if (e.code() != 403 && !e.invalid()) {
                    throw e;
                }
            }
        }
        return writer.retire(live);
    }
}
