package org.kubeflow.profiles.apply;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import jakarta.inject.Singleton;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.ConcurrentHashMap;
import org.kubeflow.profiles.api.ApiException;
import org.kubeflow.profiles.api.Json;
import org.kubeflow.profiles.desired.ContentHash;
import org.kubeflow.profiles.desired.DesiredResource;
import org.kubeflow.profiles.desired.KindPolicy;
import org.kubeflow.profiles.kube.ApiServer;
import org.kubeflow.profiles.plan.Action;
import org.kubeflow.profiles.plan.Difference;
import org.kubeflow.profiles.plan.LiveResource;
import org.kubeflow.profiles.plan.Revocations;

/** Carries out the actions on single objects. Each method gives what it has written, if anything. */
@Singleton
public class ObjectWriter {
    private final ApiServer server;
    private final ResourceWriter writer;

    /** By Profile, the objects that the server or a webhook stores otherwise than we write them. */
    private final Map<String, Map<String, String>> storedOtherwise = new ConcurrentHashMap<>();

    public ObjectWriter(ApiServer server, ResourceWriter writer) {
        this.server = server;
        this.writer = writer;
    }

    public void forget(String profile) {
        storedOtherwise.remove(profile);
    }

    Optional<Change> create(DesiredResource desired, String profile) {
        return written(Change.Type.CREATED, desired, writer.create(desired), profile);
    }

    /** An update that was made already, and would only give the same result again, is not repeated. */
    Optional<Change> update(DesiredResource desired, LiveResource live, String profile) {
        Map<String, String> futile = storedOtherwise.get(profile);
        if (futile != null && outcome(desired, live).equals(futile.get(desired.id()))) {
            return Optional.empty();
        }
        if (live.deleting()) {
            return recreate(desired, live, profile);
        }
        try {
            return written(
                    Change.Type.UPDATED,
                    desired,
                    writer.patch(live, Difference.between(desired, live), desired.object()),
                    profile);
        } catch (ApiException e) {
            if (e.cause() != ApiException.Cause.IMMUTABLE_FIELD
                    || live.kept()
                    || !KindPolicy.of(live.kind()).has(KindPolicy.Trait.RECREATABLE)) {
                throw e;
            }
        }
        // The old object may be a guardrail. It goes only if its successor would be accepted.
        try {
            server.dryRunCreate(desired.kind(), desired.object());
        } catch (ApiException e) {
            if (!e.conflict()) {
                throw e;
            }
        }
        return recreate(desired, live, profile);
    }

    /** Whoever may not grant a role may not edit its binding either, but may still delete it. */
    Optional<Change> narrow(Action.Narrow action) {
        JsonNode object = server.get(action.kind(), action.live().namespace(), action.name())
                .orElse(null);
        ObjectNode narrowed = object == null
                ? null
                : Revocations.narrowed(object, action.desired()).orElse(null);
        if (object == null || narrowed == null) {
            return Optional.empty();
        }
        LiveResource live = LiveResource.of(action.kind(), object);
        try {
            if (Revocations.isWorthKeeping(narrowed)) {
                return Optional.of(new Change(Change.Type.UPDATED, writer.patch(live, Difference.ofBody(), narrowed)));
            }
        } catch (ApiException e) {
if (!e.refused() || !Revocations.mayBeDeleted(live)) { throw e; } } return delete(live);
    }

    Optional<Change> edit(Action.Edit action) {
        return writer.edit(action.live(), action.edit())
                .map(edited -> new Change(action.releases() ? Change.Type.RELEASED : Change.Type.UPDATED, edited));
    }

    Optional<Change> delete(Action.Delete action) {
        try {
            return delete(action.live());
        } catch (ApiException e) {
            if (!action.collectable() || (e.code() != 403 && !e.invalid()) || outlastsCollector(action.live())) {
                throw e;
            }
            return Optional.empty();
        }
    }

    private Optional<Change> delete(LiveResource live) {
        return writer.delete(live) ? Optional.of(new Change(Change.Type.DELETED, live)) : Optional.empty();
    }

    /** The garbage collector clears no finalizer, and a binding or a guardrail works for as long as one holds it. */
    private boolean outlastsCollector(LiveResource live) {
        return KindPolicy.isOwnedWhole(live.kind())
                && server.get(live.kind(), live.namespace(), live.name())
                        .filter(now -> !now.at("/metadata/finalizers").isEmpty())
                        .isPresent();
    }

    /** What others added to the labels and annotations stays. */
    private Optional<Change> recreate(DesiredResource desired, LiveResource live, String profile) {
        ObjectNode successor = Difference.forCreation(desired);
        Difference difference = Difference.between(desired, live);
        server.get(live.kind(), live.namespace(), live.name())
                .ifPresent(old -> Map.of("labels", difference.labels(), "annotations", difference.annotations())
                        .forEach((map, edit) -> successor
                                .withObjectProperty("metadata")
                                .set(
                                        map,
                                        Json.tree(edit.appliedTo(Json.stringMap(
                                                old.path("metadata").path(map)))))));
        writer.delete(live);
        return written(Change.Type.REPLACED, desired, writer.create(desired.kind(), successor), profile);
    }

    private Optional<Change> written(Change.Type type, DesiredResource desired, LiveResource result, String profile) {
        if (!Difference.between(desired, result).isEmpty()) {
            storedOtherwise
                    .computeIfAbsent(profile, name -> new ConcurrentHashMap<>())
                    .put(desired.id(), outcome(desired, result));
        }
        return Optional.of(new Change(type, result));
    }

    private static String outcome(DesiredResource desired, LiveResource live) {
        return live.version() + "/" + ContentHash.of(desired.object().toString());
    }
}
