package org.kubeflow.profiles.controller;

import jakarta.inject.Singleton;
import java.time.Clock;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import org.jspecify.annotations.Nullable;
import org.kubeflow.profiles.plan.ProfilePlan;
import org.kubeflow.profiles.plan.ProfileSummary;

/** The Profiles that may still have access to take away: edited, expired or reached by another change and not yet reconciled, or with a revocation that failed. */
@Singleton
public class PendingRevocations {
    private final Clock clock;
    private final Map<String, Pending> pending = new ConcurrentHashMap<>();

    private final Map<String, Instant> expiries = new ConcurrentHashMap<>();

    private enum State {
        WAITING,
        OVERDUE,
        FAILED
    }

    private record Pending(Instant since, long generation, State state) {}

    PendingRevocations(Clock clock) {
        this.clock = clock;
    }

    /** Notes a Profile that a watch has delivered. */
    public void seen(ProfileSummary profile) {
        boolean edited = !profile.settled() && !profile.namespaceUid().isEmpty();
        pending.compute(profile.name(), (name, before) -> {
            if (edited && (before == null || before.generation() != profile.generation())) {
                return new Pending(sinceOf(before), profile.generation(), State.WAITING);
            }
            // Another replica may have reconciled the edit.
            return edited || (before != null && before.state() == State.FAILED) ? before : null;
        });
    }

    /** Notes a Profile that may lose somebody by a change outside it, as to its class or to a group. */
    public void suspect(ProfileSummary profile) {
        if (!profile.namespaceUid().isEmpty()) {
            pending.compute(
                    profile.name(),
                    (name, before) -> new Pending(sinceOf(before), profile.generation(), State.WAITING));
        }
    }

    /** For a replica that begins to lead, so that no expiry waits for its Profile's first reconciliation. */
    void expect(ProfileSummary profile) {
        profile.expiries().stream()
                .filter(clock.instant()::isBefore)
                .min(Comparator.naturalOrder())
                .ifPresent(time -> expiries.putIfAbsent(profile.name(), time));
    }

    public void forget(String profile) {
        pending.remove(profile);
        expiries.remove(profile);
    }

    /** For a Profile whose status is current, and that has no access left to take away. */
    void cleared(String profile) {
        pending.computeIfPresent(profile, (name, each) -> each.state() == State.OVERDUE ? null : each);
    }

    public Duration longest() {
        Instant now = clock.instant();
        return Duration.between(
                pending.values().stream()
                        .map(Pending::since)
                        .min(Comparator.naturalOrder())
                        .orElse(now),
                now);
    }

    void reconciled(ReconcileResult result) {
        long generation = result.plannedProfile().generation();
        expiries.compute(
                result.initialProfile().name(),
                (name, before) -> result.changesAt().orElse(null));
        pending.compute(result.initialProfile().name(), (name, before) -> {
            if (before != null && before.generation() > generation) {
                return before;
            }
            boolean failed = result.failedToRevoke()
                    || (before != null
                            && (result.isStale()
                                    || result.plan().isEmpty()
                                    || result.provision()
                                            .filter(ProfilePlan.Provision::accessUnread)
                                            .isPresent()));
            return failed ? new Pending(sinceOf(before), generation, State.FAILED) : null;
        });
    }

    /** The edits that no worker has finished in time. Each is given out once. */
    List<String> takeOverdue(Duration patience) {
        Instant limit = clock.instant().minus(patience);
        List<String> overdue = new ArrayList<>();
        expiries.forEach((name, time) -> {
            if (!time.isAfter(limit) && expiries.remove(name, time)) {
                pending.putIfAbsent(name, new Pending(time, 0, State.WAITING));
            }
        });
        pending.forEach((name, each) -> {
            if (each.state() == State.WAITING
                    && !each.since().isAfter(limit)
                    && pending.replace(name, each, new Pending(each.since(), each.generation(), State.OVERDUE))) {
                overdue.add(name);
            }
        });
        return overdue;
    }

    /** Has an overdue edit given out once more, unless its worker has finished. */
    void waitAgain(String profile) {
        pending.computeIfPresent(
                profile,
                (name, each) -> each.state() == State.OVERDUE
                        ? new Pending(each.since(), each.generation(), State.WAITING)
                        : each);
    }

    private Instant sinceOf(@Nullable Pending before) {
        return before == null ? clock.instant() : before.since();
    }
}
