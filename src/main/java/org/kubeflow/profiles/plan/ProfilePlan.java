package org.kubeflow.profiles.plan;

import java.time.Instant;
import java.util.Collection;
import java.util.List;
import java.util.Optional;
import org.jspecify.annotations.Nullable;
import org.kubeflow.profiles.api.ApiException;
import org.kubeflow.profiles.api.DashboardContributor;
import org.kubeflow.profiles.api.Kinds;
import org.kubeflow.profiles.api.Notice;
import org.kubeflow.profiles.api.Problem;
import org.kubeflow.profiles.api.Profile;
import org.kubeflow.profiles.api.ProfileClass;
import org.kubeflow.profiles.api.ResourceKind;
import org.kubeflow.profiles.api.WellKnown;
import org.kubeflow.profiles.desired.DesiredResource;
import org.kubeflow.profiles.desired.DesiredState;
import org.kubeflow.profiles.desired.Limits;
import org.kubeflow.profiles.desired.Step;

/**
 * Everything that is decided about one Profile before anything is written. The operator executes it, and the commands
 * print it.
 *
 * @param actions in the order of execution
 * @param problems what keeps the Profile from being ready even if every action succeeds
 * @param failedReads what the planner could not see, and planned around
 */
public record ProfilePlan(
        Profile profile,
        Goal goal,
        List<Action> actions,
        List<Problem> problems,
        List<ApiException> failedReads,
        CloudPlan cloud) {
    public sealed interface Goal {}

    /**
     * The Profile is to have its namespace and objects.
     *
     * @param kinds those whose objects the Profile has or needs
     * @param live its objects, as far as they were read
     * @param firstProvisioning whether nobody has been given access to the namespace yet
     * @param leftToUser a sentence for each create-once object that the user already has
     * @param accessUnread whether bindings or policies could not be listed, so that some may be left to revoke
     */
    public record Provision(
            DesiredNamespace namespace,
            @Nullable ProfileClass profileClass,
            List<ResourceKind> kinds,
            Collection<LiveResource> live,
            boolean firstProvisioning,
            List<Notice> notices,
            List<String> leftToUser,
            BudgetVerdict budget,
            List<DashboardContributor> dashboardContributors,
            boolean accessUnread)
            implements Goal {
        public Placement placement() {
            return namespace.placement();
        }

        public DesiredState desired() {
            return namespace.desired();
        }
    }

    /**
     * The Profile is deleted or released, and gives up its namespace.
     *
     * @param doubt why the namespace is kept, where no policy says so plainly; otherwise empty
     */
    public record Cleanup(
            LiveResource namespace,
            NamespaceCleanup.Disposition disposition,
            String doubt,
            @Nullable Instant deadline) implements Goal {

        public Cleanup(LiveResource namespace, NamespaceCleanup.Disposition disposition, String doubt) {
            this(namespace, disposition, doubt, null);
        }

        public String describe() {
            return "namespace " + namespace.name() + " is " + disposition.result()
                    + (deadline == null ? "" : " at " + deadline + ", unless the Profile is created again by then")
                    + (doubt.isEmpty() ? "" : ", since " + doubt);
        }

        /** What to say when a consent is taken off a namespace that stays. */
        public Optional<String> consentWarning() {
            return Optional.of(namespace.annotation(WellKnown.IMPORT))
                    .filter(consent -> !consent.isEmpty() && disposition != NamespaceCleanup.Disposition.DELETE)
                    .map(consent -> "The consent " + WellKnown.IMPORT + "=" + consent + " is removed from namespace "
                            + namespace.name()
                            + ". If it is in Git, remove it there too: a sync would put it back, and any new Profile "
                            + consent + " would get the namespace");
        }
    }

    /** The Profile is deleted or released, and has no namespace. */
    public record NoNamespace() implements Goal {}

    public Optional<Provision> provision() {
        return goal instanceof Provision provision ? Optional.of(provision) : Optional.empty();
    }

    public Optional<Cleanup> cleanup() {
        return goal instanceof Cleanup cleanup ? Optional.of(cleanup) : Optional.empty();
    }

    /** Whether the namespace has yet to be made or imported. */
    public boolean needsNamespace() {
        return goal instanceof Provision provision && !provision.placement().ours();
    }

    /** What must be reserved in a budget before this plan is executed. */
    public Optional<BudgetRequest> budgetRequest() {
        return provision()
                .map(provision -> provision.budget().request())
                .filter(request -> actions.stream()
                        .anyMatch(action ->
                                action instanceof Action.CreateNamespace || action instanceof Action.UpdateNamespace));
    }

    /** The same plan with only the actions that take access away. */
    public ProfilePlan revocationsOnly() {
        List<Action> revocations = actions.stream()
                .filter(action -> action.step() == Step.REVOKE
                        && action instanceof Action.OnLive
                        && (goal instanceof Provision
                                || action instanceof Action.Delete
                                || action.kind().is(Kinds.NAMESPACE)))
                .toList();
        return new ProfilePlan(profile, goal, revocations, problems, failedReads, cloud);
    }

    /** Whether an action must wait, because an earlier one is not done. Nothing else holds an action up. */
    public boolean mustWait(Action action, Action notDone) {
        if (!(goal instanceof Provision provision)) {
            // The namespace and the finalizer come last, a shared object is set aside before what uses it is released,
            // and a doubt is recorded before what raised it goes.
            return action.step() == Step.NAMESPACE || !notDone.kind().namespaced();
        }
        // After the claim, what an import has failed to let go would be pruned.
        boolean notLetGo =
                action instanceof Action.UpdateNamespace && notDone instanceof Action.Edit edit && edit.releases();
        if (needsNamespace() && (notDone.step() == Step.NAMESPACE || notLetGo)) {
            return true;
        }
        DesiredResource written = action.writes().orElse(null);
        if (written == null) {
            // A class may be renaming a guardrail, and the old one holds until the new one exists.
            return action instanceof Action.Delete removal
                    && removal.step() == Step.GUARDRAILS
                    && removal.live().annotations().containsKey(WellKnown.CLASS)
                    && notDone instanceof Action.Create
                    && notDone.kind().is(removal.kind());
        }
        if (notDone instanceof Action.UpdateNamespace
                && provision.budget().request() != null
                && Limits.isOwnQuota(written.kind(), written.name())) {
            // The grant is recorded first, so that the next leader counts it.
            return true;
        }
        boolean foundationMissing = notDone.step() == Step.NAMESPACE || notDone.step() == Step.GUARDRAILS;
        boolean accountMissing =
                notDone instanceof Action.Create && notDone.kind().is(Kinds.SERVICE_ACCOUNT);
        return (provision.firstProvisioning() && foundationMissing && written.step() != Step.GUARDRAILS)
                || (accountMissing && written.step() == Step.CONTENT)
                || written.grants(notDone.kind(), notDone.name());
    }
}
