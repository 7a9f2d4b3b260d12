package org.kubeflow.profiles.apply;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ArrayNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import jakarta.inject.Singleton;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.function.Consumer;
import java.util.function.Function;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;
import org.kubeflow.profiles.api.Kinds;
import org.kubeflow.profiles.api.Marks;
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
     * @param classUnknown whether the class is missing or broken, so that nobody can say what it wants
     */
    public void revoke(
            List<Wanted> objects,
            List<Observed> existing,
            Tenancy tenancy,
            boolean classUnknown,
            Consumer<Change> changes) {
        Map<String, Observed> byId = new HashMap<>();
        existing.forEach(live -> byId.put(live.id(), live));
        Map<String, Wanted> wanted = new HashMap<>();
        objects.stream()
                .map(object -> Plan.named(object, byId, tenancy))
                .forEach(object -> wanted.put(object.id(), object));
        RuntimeException failure = null;
        for (Observed live : existing) {
            try {
                if (Kinds.grantsAccess(live.kind())) {
                    revoke(wanted.get(live.id()), live, tenancy, classUnknown).ifPresent(changes);
                }
            } catch (ApiException | Outdated e) {
                failure = Objects.requireNonNullElse(failure, e);
            }
        }
        if (failure != null) {
            throw failure;
        }
    }

    private Optional<Change> revoke(@Nullable Wanted wanted, Observed live, Tenancy tenancy, boolean classUnknown) {
        String renderedFor = live.annotation(Marks.RENDERED_FOR);
        boolean forFormerOwner =
                !renderedFor.isEmpty() && !renderedFor.equals(tenancy.profile().ownerName());
        if (wanted == null) {
            boolean undecided = classUnknown && live.annotations().containsKey(Marks.CLASS) && !forFormerOwner;
            return tenancy.owns(live) && !undecided ? writer.retire(live) : Optional.empty();
        }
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
