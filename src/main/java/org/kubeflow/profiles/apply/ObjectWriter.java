package org.kubeflow.profiles.apply;

import com.fasterxml.jackson.databind.node.ObjectNode;
import jakarta.inject.Singleton;
import java.time.Clock;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.Consumer;
import org.kubeflow.profiles.api.ApiException;
import org.kubeflow.profiles.api.Json;
import org.kubeflow.profiles.api.Kinds;
import org.kubeflow.profiles.api.Profile;
import org.kubeflow.profiles.kube.client.ApiServer;
import org.kubeflow.profiles.plan.Action;
import org.kubeflow.profiles.plan.Revocations;
import org.kubeflow.profiles.plan.diff.ContentHash;
import org.kubeflow.profiles.plan.diff.DesiredResource;
import org.kubeflow.profiles.plan.diff.Difference;
import org.kubeflow.profiles.plan.diff.KindPolicy;
import org.kubeflow.profiles.plan.diff.LiveResource;
import org.kubeflow.profiles.plan.diff.RoleGrant;

/** Carries out the actions on single objects. Each method tells what it has written, if anything. */
@Singleton
public class ObjectWriter {

    private static final Duration UNTIL_NEXT_TRY = Duration.ofSeconds(25);

    private final ApiServer server;
    private final ResourceWriter writer;

    private final Replacements replacements;
    private final Clock clock;
    private final RepairBackoff backoff;
    /** By Profile and id, the objects that a webhook has changed. */
    private final Map<String, Map<String, Outcome>> storedOtherwise = new ConcurrentHashMap<>();

    /** @param until when to write again, in case the webhook has gone */
    private record Outcome(String versionAndContent, Instant until) {}

    public ObjectWriter(ApiServer server, ResourceWriter writer, Replacements replacements, Clock clock) {
        this.server = server;
        this.replacements = replacements;
        this.writer = writer;
        this.clock = clock;
        backoff = new RepairBackoff(server, clock);
    }

    /** Takes up what an earlier process has learned. */
    void recall(Profile profile) {
        if (profile.status().saysAltered()) {
            outcomesOf(profile.name());
        }
    }

    public void forget(String profile) {
        storedOtherwise.remove(profile);
    }

    /** Makes a write to one object, and notes who has gained or lost a role by it. */
    void tellingGrants(Action action, Writes writes, Consumer<Consumer<Change>> write) {
        boolean binding = action.kind().is(Kinds.ROLE_BINDING);
        List<RoleGrant> before =
                binding && action instanceof Action.OnLive existing ? grantsOf(existing.live()) : List.of();
        List<Change> made = new ArrayList<>();
        try {
            write.accept(made::add);
        } finally {
            made.forEach(writes::add);
            action.writes()
                    .filter(DesiredResource::isSpelledByServer)
                    .ifPresent(desired -> made.stream()
                            .map(Change::object)
                            .filter(stored -> !stored.hasBodyOf(desired))
                            .forEach(stored -> writes.addSpelling(stored.spellingOf(desired))));
            if (binding && !made.isEmpty()) {
                Change last = made.get(made.size() - 1);
                writes.add(new Writes.Rebinding(
                        last,
                        before,
                        last.type() == Change.Type.DELETED ? List.of() : grantsOf(last.object(), action)));
            }
        }
    }

    /** Reads a binding that is too large for the cache. It only serves to tell what was done, so a failure stops nothing. */
    private List<RoleGrant> grantsOf(LiveResource binding) {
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
    private List<RoleGrant> grantsOf(LiveResource stored, Action written) {
        return RoleGrant.in(stored)
                .or(() -> written.writes().filter(stored::hasBodyOf).map(desired -> RoleGrant.in(desired.object())))
                .orElseGet(() -> grantsOf(stored));
    }

    void create(DesiredResource desired, String profile, Consumer<Change> changes) {
        backoff.requireTurn(desired);
        // A webhook that has altered an object of this Profile must not let anybody in again, even for a moment.
        if (KindPolicy.grantsAccess(desired.kind())
                && storedOtherwise.containsKey(profile)
                && wouldGrantMore(desired)) {
            throw ApiException.storedOtherwise(desired.describe());
        }
        verify(Change.Type.CREATED, desired, writer.create(desired), profile, changes);
    }

    private boolean wouldGrantMore(DesiredResource desired) {
        try {
            return Revocations.narrowed(server.dryRunCreate(desired.kind(), desired.object()), desired)
                    .isPresent();
        } catch (ApiException e) {
            throw e.conflict() ? StaleReadException.ofObject(desired.id()) : e;
        }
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
        backoff.requireTurn(desired);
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
            replacements.require(desired, live, e);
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
        if (Difference.between(desired, desired.isSpelledByServer() ? stored.asIfBodyOf(desired) : stored)
                .isEmpty()) {
            return;
        }
        boolean altered = isAltered(desired, stored);
        outcomesOf(profile)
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
                && ((!desired.isSpelledByServer() && !stored.hasBodyOf(desired))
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

    private Map<String, Outcome> outcomesOf(String profile) {
        return storedOtherwise.computeIfAbsent(profile, name -> new ConcurrentHashMap<>());
    }

    private Optional<Outcome> lastOutcome(DesiredResource desired, String profile) {
        return Optional.ofNullable(
                storedOtherwise.getOrDefault(profile, Map.of()).get(desired.id()));
    }

    private static String versionAndContent(DesiredResource desired, LiveResource live) {
        return live.version() + "/" + ContentHash.of(desired.object().toString());
    }
}
