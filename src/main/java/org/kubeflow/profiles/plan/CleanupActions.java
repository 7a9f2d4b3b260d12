package org.kubeflow.profiles.plan;

import java.util.ArrayList;
import java.util.List;
import org.kubeflow.profiles.access.EffectiveProfile;
import org.kubeflow.profiles.access.Exclusion;
import org.kubeflow.profiles.api.BuiltInNames;
import org.kubeflow.profiles.api.Profile;
import org.kubeflow.profiles.api.WellKnown;
import org.kubeflow.profiles.cloud.CloudPlan;
import org.kubeflow.profiles.namespace.DeletionOutcome;
import org.kubeflow.profiles.namespace.NamespaceState;
import org.kubeflow.profiles.namespace.RecordedDeletion;
import org.kubeflow.profiles.plan.diff.Difference;
import org.kubeflow.profiles.plan.diff.KindPolicy;
import org.kubeflow.profiles.plan.diff.LiveResource;
import org.kubeflow.profiles.plan.diff.Step;
import org.kubeflow.profiles.view.ClusterView;
import org.kubeflow.profiles.view.DeletionStart;
import org.kubeflow.profiles.view.Reads;

/** Collects the actions that {@link Closing} or {@link Releasing} chooses for the outcome of a deletion. */
final class CleanupActions {
    private final ClusterView view;
    private final EffectiveProfile effective;
    private final Profile profile;
    private final NamespaceState.Existing state;
    private final LiveResource namespace;
    private final DeletionOutcome outcome;
    private final ResourceOwnership ownership;
    private final List<Action> actions = new ArrayList<>();
    private final Reads missed = new Reads();
    private OthersAccess.Result others = OthersAccess.Result.NONE;
    private PodStop pods = PodStop.NONE;

    CleanupActions(
            ClusterView view, EffectiveProfile effective, NamespaceState.Existing state, DeletionOutcome outcome) {
        this.view = view;
        this.effective = effective;
        this.state = state;
        this.outcome = outcome;
        profile = effective.profile();
        namespace = state.live();
        ownership = ResourceOwnership.of(profile, state, (uid, profileUid) -> false);
    }

    ProfilePlan plan(CloudPlan cloud) {
        List<LiveResource> objects = new CleanupObjects(view, state, ownership, outcome).read(missed);
        if (outcome.keepsObjects() && !missed.failures().isEmpty()) {
            throw missed.failures().get(0);
        }
        var closing = new Closing(view, effective, state, outcome, this);
        var releasing = new Releasing(view, effective, state, outcome, this);
        switch (outcome.fate()) {
            case DELETE -> closing.delete(objects, !cloud.problems().isEmpty());
            case PENDING -> closing.close(objects, true);
            case RELEASE -> releasing.release(objects);
            case LEAVE -> releasing.leave(objects);
            case UNLABEL -> releasing.unlabel(objects);
        }
        if (!missed.failures().isEmpty()) {
            // Access ends all the same, and the rest waits until everything can be read.
            actions.removeIf(action -> action.step().compareTo(Step.REVOKE) > 0);
        }
        return new ProfilePlan(
                profile,
                new ProfilePlan.Cleanup(namespace, outcome),
                actions,
                others.problems(),
                missed.failures(),
                cloud,
                pods.unfinished() || !others.complete());
    }

    ResourceOwnership ownership() {
        return ownership;
    }

    void add(Action action) {
        actions.add(action);
    }

    /** Takes these subjects out of the bindings and policies that others have made. */
    void exclude(NamespaceState in, Exclusion exclusion) {
        others = new OthersAccess(view, in, ownership, actions, missed).plan(exclusion);
        actions.addAll(others.actions());
    }

    PodStop stopPods(boolean begins, List<LiveResource> objects) {
        pods = PodStop.plan(state, begins, actions, objects, view, new Reads());
        actions.addAll(pods.actions());
        return pods;
    }

    void recordStart(DeletionStart start) {
        if (profile.deleting() && DeletionStart.recordedIn(profile.status()) != start) {
            actions.add(new Action.RecordDeletionStart(Step.REVOKE, start));
        }
    }

    RecordedDeletion recordedDeletion() {
        return RecordedDeletion.of(profile, namespace, effective.lifetime(), outcome);
    }

    /** Any other Istio policy stays without its users: with no ALLOW policy left Istio admits everybody, and a class's may deny. */
    static boolean endsWithProfile(LiveResource object) {
        return BuiltInNames.onlyGrants(object.kind(), object.name())
                || (KindPolicy.grantsAccess(object.kind())
                        && object.annotations().containsKey(WellKnown.KEEP)
                        && !BuiltInNames.isOwnerPolicy(object.kind(), object.name()));
    }

    boolean isDeleted(LiveResource object) {
        return actions.stream()
                .anyMatch(action -> action instanceof Action.Delete delete
                        && delete.live().uid().equals(object.uid()));
    }

    void delete(LiveResource object) {
        actions.add(new Action.Delete(
                KindPolicy.grantsAccess(object.kind()) ? Step.REVOKE : Step.CONTENT,
                object,
                object.reference() != null));
    }

    void edit(Step step, LiveResource object, Difference edit, boolean releases) {
        if (!edit.neededOn(object).isEmpty()) {
            actions.add(new Action.Edit(step, object, edit, releases));
        }
    }
}
