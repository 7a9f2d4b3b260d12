package org.kubeflow.profiles.controller;

import jakarta.inject.Singleton;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.function.Consumer;
import java.util.function.Predicate;
import java.util.function.Supplier;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.jboss.logging.Logger;
import org.kubeflow.profiles.api.ApiException;
import org.kubeflow.profiles.api.Kinds;
import org.kubeflow.profiles.api.Problem;
import org.kubeflow.profiles.api.Profile;
import org.kubeflow.profiles.api.Reason;
import org.kubeflow.profiles.api.ResourceKind;
import org.kubeflow.profiles.apply.CrdGuard;
import org.kubeflow.profiles.apply.ExecutionResult;
import org.kubeflow.profiles.apply.PlanExecutor;
import org.kubeflow.profiles.apply.ProfileWriter;
import org.kubeflow.profiles.apply.StaleReadException;
import org.kubeflow.profiles.budget.BudgetLedger;
import org.kubeflow.profiles.cache.ProfileStore;
import org.kubeflow.profiles.cloud.CloudGrants;
import org.kubeflow.profiles.controller.queue.ReconcileQueue;
import org.kubeflow.profiles.controller.report.ReconcileResult;
import org.kubeflow.profiles.namespace.NamespaceRecord;
import org.kubeflow.profiles.namespace.NamespaceState;
import org.kubeflow.profiles.plan.Action;
import org.kubeflow.profiles.plan.Operation;
import org.kubeflow.profiles.plan.ProfilePlan;
import org.kubeflow.profiles.plan.ProfilePlanner;
import org.kubeflow.profiles.plan.diff.LiveResource;
import org.kubeflow.profiles.preflight.MissingPermission;
import org.kubeflow.profiles.preflight.Permission;
import org.kubeflow.profiles.preflight.Preflight;
import org.kubeflow.profiles.view.ClusterView;
import org.kubeflow.profiles.view.DeletionStart;

/** One reconciliation of one Profile: plan, check the permissions, execute. */
@Singleton
record Reconciliation(
        CrdGuard guard,
        ProfileWriter profiles,
        ProfileStore store,
        RevisionGuard revisions,
        ClusterViews views,
        FirstPlan firstPlan,
        Preflight preflight,
        PlanExecutor executor,
        Watches watches,
        OperatorSelfCheck selfCheck,
        ReconcileQueue queue,
        CacheSync cacheSync,
        BudgetLedger budgets,
        CloudGrants clouds) {
    private static final Logger LOG = Logger.getLogger(Reconciliation.class);
    private static final int MOST_ATTEMPTS = 4;
    private static final int MOST_RESERVATIONS = 16;

    ReconcileResult run(Profile cached) {
        Profile profile;
        try {
            // The cache may have missed the release of a deleted Profile, or the removal of its finalizer.
            profile = (cached.deleting() ? profiles.reread(cached) : Optional.of(cached))
                    .map(guard::confirm)
                    .orElse(null);
        } catch (ApiException e) {
            LOG.warnf("Profile %s: could not %s", cached.name(), e.getMessage());
            profile = null;
        } catch (StaleReadException e) {
            profile = null;
        }
        if (profile == null) {
            return ReconcileResult.unconfirmed(cached);
        }
        ReconcileResult result = firstAttempt(profile);
        // A cache was behind, or somebody else's object has the name. A plan from live reads sees what is there.
        while (result.execution().staleness() == StaleReadException.Staleness.OBJECT
                && result.plans().size() < MOST_ATTEMPTS) {
            result = attempt(result.execution().profile(), views.live()).after(result);
        }
        firstPlan.learnFrom(result);
        return result.denied() && result.missing().isEmpty() ? explainRefusal(result) : result;
    }

    /** The cache may be behind an import or a release, so the plan is made from the server's answer. */
    ReconcileResult run(NamespaceState.PendingDeletion cached) {
        try {
            ClusterView view = views.live();
            Optional<NamespaceState.PendingDeletion> pending =
                    view.fresh(Kinds.NAMESPACE, "", cached.name()).flatMap(NamespaceState::pending);
            if (pending.isEmpty() || !guard.isOurs()) {
                return ReconcileResult.unconfirmed(cached.profile());
            }
            ProfilePlan plan = new ProfilePlanner(view).planPending(pending.get());
            return ReconcileResult.of(plan, Preflight.Verdict.UNCHECKED, execute(plan, action -> true));
        } catch (ApiException e) {
            return ReconcileResult.failed(cached.profile(), Problem.of(e), e.deniedByRbac());
        }
    }

    /**
     * Only the step Revoke, where one write may also put a new owner in the former's place. What shows without a list
     * goes first, since a tenant can make one take minutes.
     */
    void revokeOnly(Profile cached, Consumer<ReconcileResult> report) {
        if (cached.status().namespaceUID().isEmpty() && !cached.deleting()) {
            return;
        }
        if (cached.deleting() || !revoke(cached, views.withoutLists(), report)) {
            revoke(cached, views.cached(), report);
        }
    }

    /** Says whether the view showed everything. It asks for no review, which might wait behind the workers. */
    private boolean revoke(Profile cached, ClusterView view, Consumer<ReconcileResult> report) {
        var planner = new ProfilePlanner(view);
        ProfilePlan plan = cached.status().observedGeneration() == cached.generation() && !cached.deleting()
                ? planner.planRevocations(cached)
                : null;
        // Most Profiles that a class or a group reaches lose nothing by it, and cost no request.
        if (plan == null || !plan.actions().isEmpty()) {
            Profile profile = profiles.reread(cached).map(guard::confirm).orElse(null);
            if (profile == null) {
                return true;
            }
            plan = planIfStartIsKnown(profile, () -> planner.planRevocations(profile))
                    .orElseThrow(() -> StaleReadException.ofProfile(profile.name()));
            report.accept(ReconcileResult.of(plan, Preflight.Verdict.UNCHECKED, execute(plan, action -> true)));
        }
        return plan.failedReads().isEmpty()
                && plan.provision()
                        .filter(provision -> provision.live().accessUnread())
                        .isEmpty();
    }

    /**
     * Only the watch tells whether a deletion is an orphan deletion. During the planning another thread may learn how it began and
     * remove the evidence, or finish it, so that the store forgets.
     */
    private Optional<ProfilePlan> planIfStartIsKnown(Profile profile, Supplier<ProfilePlan> planning) {
        if (!profile.deleting()) {
            return Optional.of(planning.get());
        }
        Optional<DeletionStart> start = store.deletionStart(profile);
        if (start.isEmpty()) {
            return Optional.empty();
        }
        ProfilePlan plan = planning.get();
        return store.deletionStart(profile).equals(start) ? Optional.of(plan) : Optional.empty();
    }

    private ReconcileResult firstAttempt(Profile profile) {
        ProfilePlan plan = firstPlan.of(profile).orElse(null);
        if (plan == null) {
            return attempt(profile, views.cached());
        }
        ReconcileResult result = attempt(profile, () -> plan);
        if (result.execution().namespace() != null || result.isUnconfirmed()) {
            return result;
        }
        // Whatever stopped the creation, the namespace may be there already.
        return attempt(result.execution().profile(), views.cached()).after(result);
    }

    private ReconcileResult attempt(Profile profile, ClusterView view) {
        return attempt(profile, () -> planWithinBudget(profile, view));
    }

    private ReconcileResult attempt(Profile profile, Supplier<ProfilePlan> planning) {
        try {
            ProfilePlan plan = planIfStartIsKnown(profile, planning).orElse(null);
            if (plan == null) {
                return ReconcileResult.unconfirmed(profile);
            }
            List<ResourceKind> unwatched = plan.provision()
                    .map(provision -> watches.unwatched(
                            Stream.concat(watches.always().stream(), provision.live().kinds().stream())
                                    .toList()))
                    .orElse(List.of());
            Preflight.Verdict verdict = preflight.check(
                    plan, unwatched.stream().map(Operation::toWatch).toList());
            ExecutionResult execution = execute(plan, verdict.permits());
            askClouds(plan, execution);
            startWatching(unwatched, verdict, profile.name());
            return ReconcileResult.of(plan, verdict, execution);
        } catch (ApiException e) {
            return ReconcileResult.failed(profile, Problem.of(e), e.deniedByRbac());
        } catch (RuntimeException e) {
            LOG.errorf(e, "Profile %s: unexpected failure", profile.name());
            return ReconcileResult.failed(
                    profile,
                    new Problem(
                            Reason.APPLY_FAILED,
                            "The operator failed unexpectedly, and its log has the details: "
                                    + e.getClass().getSimpleName()),
                    false);
        }
    }

    private ExecutionResult execute(ProfilePlan plan, Predicate<Action> permitted) {
        return executor.execute(plan, permitted, revisions::isCurrent);
    }

    /** Another worker may take the room between the plan and its reservation, and the next plan then sees that. */
    private ProfilePlan planWithinBudget(Profile profile, ClusterView view) {
        for (int attempt = 1; attempt <= MOST_RESERVATIONS; attempt++) {
            ProfilePlan plan = new ProfilePlanner(view).plan(profile);
            if (plan.budgetRequest()
                    .map(request -> budgets.reserve(request, view))
                    .orElse(true)) {
                budgets.planned(
                        profile.name(),
                        plan.provision().map(ProfilePlan.Provision::budget),
                        plan.budgetRequest().isPresent());
                return plan;
            }
        }
        throw new ApiException("reserve room in the budget", 409, "it keeps changing");
    }

    /** A grant is made only once the Namespace records it. */
    private void askClouds(ProfilePlan plan, ExecutionResult execution) {
        LiveResource namespace = execution.namespace();
        if (execution.staleness() != StaleReadException.Staleness.PROFILE) {
            clouds.follow(
                    plan.profile().name(),
                    plan.cloud().requests().stream()
                            .filter(request -> !request.present()
                                    || (namespace != null
                                            && NamespaceRecord.of(namespace)
                                                    .cloudGrants()
                                                    .contains(request.grant())))
                            .toList());
        }
    }

    private void startWatching(List<ResourceKind> kinds, Preflight.Verdict verdict, String profile) {
        if (!cacheSync.isOver()) {
            queue.later(List.of(profile));
            return;
        }
        Set<Permission> missing =
                verdict.missing().stream().map(MissingPermission::permission).collect(Collectors.toSet());
        kinds.stream()
                .filter(kind -> verdict.failure() == null
                        && Stream.of("list", "watch")
                                .noneMatch(verb -> missing.contains(Permission.on(verb, kind, "", ""))))
                .forEach(kind -> watches.startForWorker(kind, () -> queue.later(List.of(profile))));
    }

    /** A permission was withdrawn since it was reviewed. Names all that is missing, in place of the one refusal. */
    private ReconcileResult explainRefusal(ReconcileResult result) {
        try {
            List<MissingPermission> missing = selfCheck.missingNow();
            return missing.isEmpty() ? result : result.explainedBy(missing);
        } catch (ApiException e) {
            return result;
        }
    }
}
