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
import org.kubeflow.profiles.plan.ProfileSummary;

/** The Profiles that may still have access to take away: edited and not yet reconciled, or with a revocation that failed. */
@Singleton
public class PendingRevocations {
    private final Clock clock;
    private final Map<String, Pending> pending = new ConcurrentHashMap<>();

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

    public void forget(String profile) {
        pending.remove(profile);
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
        pending.compute(result.initialProfile().name(), (name, before) -> {
            if (before != null && before.generation() > generation) {
                return before;
            }
            boolean failed = result.failedToRevoke()
                    || (before != null && (result.isStale() || result.plan().isEmpty()));
            return failed ? new Pending(sinceOf(before), generation, State.FAILED) : null;
        });
    }

    /** The edits that no worker has finished in time. Each is given out once. */
    List<String> takeOverdue(Duration patience) {
        Instant limit = clock.instant().minus(patience);
        List<String> overdue = new ArrayList<>();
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
