package org.kubeflow.profiles.apply;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import jakarta.inject.Singleton;
import java.time.Clock;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.Consumer;
import org.jboss.logging.Logger;
import org.kubeflow.profiles.api.ApiException;
import org.kubeflow.profiles.api.Json;
import org.kubeflow.profiles.api.Kinds;
import org.kubeflow.profiles.desired.ContentHash;
import org.kubeflow.profiles.desired.DesiredResource;
import org.kubeflow.profiles.desired.KindPolicy;
import org.kubeflow.profiles.kube.ApiServer;
import org.kubeflow.profiles.plan.Action;
import org.kubeflow.profiles.plan.Difference;
import org.kubeflow.profiles.plan.LiveResource;
import org.kubeflow.profiles.plan.Revocations;
import org.kubeflow.profiles.plan.RoleGrant;

/** Carries out the actions on single objects. Each method tells what it has written, if anything. */
@Singleton
public class ObjectWriter {
    private static final Logger LOG = Logger.getLogger(ObjectWriter.class);
    private static final Duration UNTIL_NEXT_TRY = Duration.ofSeconds(25);

    private final ApiServer server;
    private final ResourceWriter writer;

    private final Clock clock;
    private final RepairBackoff backoff;
    /** By Profile and id, the objects that the server or a webhook stores otherwise than we write them. */
    private final Map<String, Map<String, Outcome>> storedOtherwise = new ConcurrentHashMap<>();

    /** @param until when to write again, in case the webhook has gone */
    private record Outcome(String versionAndContent, Instant until) {}

    public ObjectWriter(ApiServer server, ResourceWriter writer, Clock clock) {
        this.server = server;
        this.writer = writer;
        this.clock = clock;
        backoff = new RepairBackoff(server, clock);
    }

    public void forget(String profile) {
        storedOtherwise.remove(profile);
    }

    /** Reads a binding that is too large for the cache. It only serves to tell what was done, so a failure stops nothing. */
    List<RoleGrant> grantsOf(LiveResource binding) {
        try {
            return RoleGrant.in(binding)
                    .or(() -> server.get(binding.kind(), binding.namespace(), binding.name())
                            .map(RoleGrant::in))
                    .orElse(List.of());
        } catch (ApiException e) {
            return List.of();
        }
    }

    /** The same after a write, which needs no read where the server has stored what was sent. */
    List<RoleGrant> grantsOf(LiveResource stored, Action written) {
        return RoleGrant.in(stored)
                .or(() -> written.writes().filter(stored::hasBodyOf).map(desired -> RoleGrant.in(desired.object())))
                .orElseGet(() -> grantsOf(stored));
    }

    void create(DesiredResource desired, String profile, Consumer<Change> changes) {
        backoff.requireTurn(desired);
        // An object that was altered before must not let anybody in again, even for a moment.
        if (KindPolicy.grantsAccess(desired.kind())
                && lastOutcome(desired, profile).isPresent()
                && Revocations.narrowed(server.dryRunCreate(desired.kind(), desired.object()), desired)
                        .isPresent()) {
            throw ApiException.storedOtherwise(desired.describe());
        }
        verify(Change.Type.CREATED, desired, writer.create(desired), profile, changes);
    }

    /** An update that was made already, and would only give the same result again, is not repeated. */
    void update(DesiredResource desired, LiveResource live, String profile, Consumer<Change> changes) {
        if (lastOutcome(desired, profile)
                .filter(last -> last.versionAndContent().equals(versionAndContent(desired, live))
                        && clock.instant().isBefore(last.until()))
                .isPresent()) {
            if (isAltered(desired, live)) {
                throw ApiException.storedOtherwise(desired.describe());
            }
            return;
        }
        // An account that waited for its owner reference would pass for the trace of an orphan deletion.
        if (live.reference() != null || desired.kept() || !desired.kind().is(Kinds.SERVICE_ACCOUNT)) {
            backoff.requireTurn(desired);
        }
        Optional<LiveResource> patched = live.deleting() ? Optional.empty() : patchUnlessImmutable(desired, live);
        verify(
                patched.isPresent() ? Change.Type.UPDATED : Change.Type.REPLACED,
                desired,
                patched.orElseGet(() -> recreate(desired, live)),
                profile,
                changes);
    }

    /** None when the object must be recreated instead. */
    private Optional<LiveResource> patchUnlessImmutable(DesiredResource desired, LiveResource live) {
        try {
            return Optional.of(writer.patch(live, Difference.between(desired, live), desired.object()));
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
        return Optional.empty();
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
                live = writer.patch(live, Difference.ofBody(), narrowed);
                if (!grantsMoreThan(action.desired(), live)) {
                    return Optional.of(new Change(Change.Type.UPDATED, live));
                }
            }
        } catch (ApiException e) {
            if (!e.refused() || !Revocations.mayBeDeleted(live)) {
                throw e;
            }
        }
        return delete(live);
    }

    Optional<Change> edit(Action.Edit action, LiveResource latest) {
        return writer.edit(latest, action.edit())
                .map(edited -> new Change(action.releases() ? Change.Type.RELEASED : Change.Type.UPDATED, edited));
    }

    /** A refusal holds up no deletion, since that guardrail may never have been in force. */
    Optional<Change> restore(Action.Restore action) {
        try {
            Optional<LiveResource> live = server.get(
                            action.kind(),
                            action.object().at("/metadata/namespace").asText(),
                            action.name())
                    .map(object -> LiveResource.of(action.kind(), object));
            if (live.filter(found -> !found.deleting()).isPresent()) {
                return Optional.empty();
            }
            live.ifPresent(writer::delete);
            return Optional.of(new Change(Change.Type.CREATED, writer.create(action.kind(), action.object())));
        } catch (ApiException e) {
            if (!e.refused()) {
                throw e;
            }
            LOG.warnf("A namespace is kept without one of its guardrails. Could not %s", e.getMessage());
            return Optional.empty();
        }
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

    /** The garbage collector clears no finalizer and spares what has another owner, and a binding or a guardrail works meanwhile. */
    private boolean outlastsCollector(LiveResource live) {
        return KindPolicy.isOwnedWhole(live.kind())
                && server.get(live.kind(), live.namespace(), live.name())
                        .filter(now -> !now.at("/metadata/finalizers").isEmpty()
                                || now.at("/metadata/ownerReferences").size() > 1)
                        .isPresent();
    }

    /** What others added to the labels and annotations stays. */
    private LiveResource recreate(DesiredResource desired, LiveResource live) {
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
        return writer.create(desired.kind(), successor);
    }

    /** Compares what was stored with what was sent. Access that a webhook put back is taken away by deleting the object. */
    private void verify(
            Change.Type type, DesiredResource desired, LiveResource stored, String profile, Consumer<Change> changes) {
        changes.accept(new Change(type, stored));
        backoff.count(desired);
        if (Difference.between(desired, stored).isEmpty()) {
            return;
        }
        boolean altered = isAltered(desired, stored);
        storedOtherwise
                .computeIfAbsent(profile, name -> new ConcurrentHashMap<>())
                .put(
                        desired.id(),
                        new Outcome(
                                versionAndContent(desired, stored),
                                altered ? clock.instant().plus(UNTIL_NEXT_TRY) : Instant.MAX));
        if (altered && grantsMoreThan(desired, stored)) {
            delete(stored).ifPresent(changes);
            if (type == Change.Type.UPDATED) {
                create(desired, profile, changes);
                return;
            }
        }
        if (altered) {
            throw ApiException.storedOtherwise(desired.describe());
        }
    }

    private static boolean isAltered(DesiredResource desired, LiveResource stored) {
        return !desired.once()
                && (!stored.hasBodyOf(desired)
                        || Difference.between(desired, stored).lacksDesiredKeys());
    }

    /** Whether it lets in somebody whom the desired object does not, and deleting it would end that. */
    private boolean grantsMoreThan(DesiredResource desired, LiveResource stored) {
        return KindPolicy.grantsAccess(stored.kind())
                && !stored.hasBodyOf(desired)
                && Revocations.mayBeDeleted(stored)
                && server.get(stored.kind(), stored.namespace(), stored.name())
                        .flatMap(object -> Revocations.narrowed(object, desired))
                        .isPresent();
    }

    private Optional<Outcome> lastOutcome(DesiredResource desired, String profile) {
        return Optional.ofNullable(
                storedOtherwise.getOrDefault(profile, Map.of()).get(desired.id()));
    }

    private static String versionAndContent(DesiredResource desired, LiveResource live) {
        return live.version() + "/" + ContentHash.of(desired.object().toString());
    }
}
