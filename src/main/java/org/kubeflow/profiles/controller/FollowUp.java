package org.kubeflow.profiles.controller;

import jakarta.inject.Singleton;
import java.time.Duration;
import java.util.Collections;
import java.util.EnumSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import org.kubeflow.profiles.api.Marks;
import org.kubeflow.profiles.api.Problem;
import org.kubeflow.profiles.api.Profile;
import org.kubeflow.profiles.api.Reason;
import org.kubeflow.profiles.apply.Applier;
import org.kubeflow.profiles.namespaces.NamespaceWaiters;
import org.kubeflow.profiles.observability.OperatorMetrics;
import org.kubeflow.profiles.preflight.Gap;

/** Decides when a Profile is looked at again. What only a person can mend waits for news; the rest never gives up. */
@Singleton
class FollowUp {
    private static final Duration FIRST_RETRY = Duration.ofMillis(50);
    private static final Duration LONGEST_RETRY = Duration.ofSeconds(20);
    /** No watch tells of a grant, of a lifted admission policy, or of the end of a stranger's object. */
    private static final Duration RIGHTS_RECHECK = Duration.ofSeconds(15);

    private static final Duration REFUSAL_RECHECK = Duration.ofSeconds(30);
    private static final Duration IN_CASE_NEWS_WAS_MISSED = Duration.ofMinutes(5);
    private static final Set<Reason> WAIT_FOR_NAMESPACE =
            EnumSet.of(Reason.NAMESPACE_CONFLICT, Reason.NAMESPACE_MISSING, Reason.NAMESPACE_TERMINATING);

    private final NamespaceWaiters waiters;
    private final ProfileStates states;
    private final Applier applier;
    private final StandingCheck standing;
    private final Triggers triggers;
    private final OperatorMetrics metrics;
    private final Map<String, Integer> failures = new ConcurrentHashMap<>();

    FollowUp(
            NamespaceWaiters waiters,
            ProfileStates states,
            Applier applier,
            StandingCheck standing,
            Triggers triggers,
            OperatorMetrics metrics) {
        this.waiters = waiters;
        this.states = states;
        this.applier = applier;
        this.standing = standing;
        this.triggers = triggers;
        this.metrics = metrics;
    }

    /** A right was withdrawn since it was reviewed. Names all that is missing, in place of the one 403. */
    void explainRefusal(Pass pass) {
        if (pass.denied && pass.gaps.isEmpty()) {
            pass.attempt(() -> {
                List<Gap> gaps = standing.missingNow();
                if (!gaps.isEmpty()) {
                    pass.problems.removeIf(problem -> problem.reason() == Reason.APPLY_FAILED);
                    pass.addGaps(gaps);
                }
            });
        }
    }

    Optional<Duration> next(Pass pass) {
        String name = pass.before.name();
        metrics.reconciled(pass.problems.stream().map(Problem::reason).toList());

        if (changedMeanwhile(pass)) {
            triggers.now(name);
        }
        Assessment assessment = pass.assessment;
        boolean waits = pass.problems.stream().anyMatch(problem -> WAIT_FOR_NAMESPACE.contains(problem.reason()));
        if (waits && assessment != null) {
            waiters.add(pass.before, assessment.placement().name());
        } else {
            waiters.remove(name);
        }
        if (pass.outdated
                || pass.problems.stream()
                        .anyMatch(problem -> problem.reason() == Reason.APPLY_FAILED && !problem.stalled())) {
            Duration backoff = FIRST_RETRY.multipliedBy(1L << Math.min(failures.merge(name, 1, Integer::sum) - 1, 10));
            return Optional.of(Collections.min(List.of(backoff, LONGEST_RETRY)));
        }
        failures.remove(name);
        if (!pass.gaps.isEmpty()) {
            // A missing watch holds up every Profile, and the standing check wakes them all when it is granted.
            return Optional.of(standing.holdsUpEveryone(pass.gaps) ? IN_CASE_NEWS_WAS_MISSED : RIGHTS_RECHECK);
        }
        if (pass.problems.stream().anyMatch(problem -> problem.reason() == Reason.APPLY_FAILED)) {
            return Optional.of(pass.denied ? RIGHTS_RECHECK : REFUSAL_RECHECK);
        }
        return waits ? Optional.of(IN_CASE_NEWS_WAS_MISSED) : Optional.empty();
    }

    void gone(String profile) {
        waiters.remove(profile);
        // Its namespace is free now, and no change to that namespace says so.
        triggers.later(waiters.profiles());
        states.forget(profile);
        applier.forget(profile);
        failures.remove(profile);
        metrics.profileDeleted();
    }

    /** The answer to our own write can bring somebody's edit with it, and the informer then stays silent about both. */
    private static boolean changedMeanwhile(Pass pass) {
        Profile now = pass.profile;
        boolean lostFinalizer = pass.succeeded()
                && !now.deleting()
                && !now.spec().suspend()
                && !now.finalizers().contains(Marks.FINALIZER);
        return now.generation() != pass.before.generation()
                || now.deleting() != pass.before.deleting()
                || !now.annotations().equals(pass.before.annotations())
                || lostFinalizer;
    }
}
