package org.kubeflow.profiles.plan;

import java.util.List;
import java.util.Set;
import java.util.TreeSet;
import org.kubeflow.profiles.access.EffectiveProfile;
import org.kubeflow.profiles.access.Exclusion;
import org.kubeflow.profiles.api.BuiltInNames;
import org.kubeflow.profiles.api.Kinds;
import org.kubeflow.profiles.api.Profile;
import org.kubeflow.profiles.api.WellKnown;
import org.kubeflow.profiles.desired.Expiry;
import org.kubeflow.profiles.namespace.DeletionOutcome;
import org.kubeflow.profiles.namespace.NamespaceRecord;
import org.kubeflow.profiles.namespace.NamespaceState;
import org.kubeflow.profiles.plan.diff.DesiredResource;
import org.kubeflow.profiles.plan.diff.Difference;
import org.kubeflow.profiles.plan.diff.LiveResource;
import org.kubeflow.profiles.plan.diff.Step;
import org.kubeflow.profiles.view.ClusterView;
import org.kubeflow.profiles.view.DeletionStart;

/** Plans the end of everybody's access to a namespace that is deleted, or is to wait for its deletion. */
final class Closing {
    private final ClusterView view;
    private final Profile profile;
    private final NamespaceState.Existing state;
    private final LiveResource namespace;
    private final DeletionOutcome outcome;
    private final CleanupActions actions;

    Closing(
            ClusterView view,
            EffectiveProfile effective,
            NamespaceState.Existing state,
            DeletionOutcome outcome,
            CleanupActions actions) {
        this.view = view;
        this.state = state;
        this.outcome = outcome;
        this.actions = actions;
        profile = effective.profile();
        namespace = state.live();
    }

    /** A namespace can take long to go, and its bindings work until it has. */
    void delete(List<LiveResource> objects, boolean waitsForCloud) {
        close(objects, waitsForCloud && !namespace.deleting());
        if (!namespace.deleting()) {
            actions.add(new Action.DeleteNamespace(Step.FINISH, namespace));
        }
    }

    /** @param stays whether the namespace outlives this plan, and so has pods to stop and objects to keep */
    void close(List<LiveResource> objects, boolean stays) {
        objects.stream()
                .filter(object -> CleanupActions.endsWithProfile(object) && !(stays && mayServePlatform(object)))
                .forEach(actions::delete);
        NamespaceState closing = stays ? state : new NamespaceState.Terminating(namespace, state.created());
        actions.exclude(closing, Exclusion.ofEverybody(view.settings()));
        boolean begins = NamespaceState.pending(namespace).isEmpty();
        PodStop pods = PodStop.NONE;
        if (stays) {
            objects.stream()
                    .filter(object -> !actions.isDeleted(object))
                    .forEach(object -> actions.edit(Step.CONTENT, object, Difference.unreferencing(object), false));
            planStopQuota(objects);
            // Where it is not sure that the namespace may go, its pods run on.
            pods = actions.stopPods(begins && outcome.deadline() != null, objects);
        }
        if (!namespace.deleting()) {
            recordDeletion(objects, begins, pods);
        }
    }

    private void planStopQuota(List<LiveResource> objects) {
        DesiredResource quota = Expiry.stopQuota(namespace.name()).labelFor(profile);
        LiveResource live = objects.stream()
                .filter(object -> object.id().equals(quota.id()))
                .findFirst()
                .orElse(null);
        if (live == null) {
            actions.add(new Action.Create(Step.REVOKE, quota, true, null));
        } else if (live.deleting() || !live.hasBodyOf(quota)) {
            actions.add(new Action.Update(Step.REVOKE, quota, live, null));
        }
    }

    private void recordDeletion(List<LiveResource> objects, boolean begins, PodStop pods) {
        NamespaceRecord record = pods.toRecord() == NamespaceRecord.Pods.LEFT_RUNNING
                ? state.record()
                : state.record().withPods(pods.toRecord());
        Difference edit = record.editOf(namespace);
        if (begins) {
            // Only a deletion that is known to be plain gets a deadline.
            if (outcome.deadline() != null) {
                actions.recordStart(DeletionStart.PLAIN);
            }
            // Create-once access ends now, and is made again if the Profile returns.
            Set<String> createdOnce = new TreeSet<>(record.inventory().createdOnce());
            objects.stream()
                    .filter(CleanupActions::endsWithProfile)
                    .forEach(object -> createdOnce.remove(
                            DesiredResource.onceKey(object.id(), object.annotation(WellKnown.RENDERED_FOR))));
            edit = DesiredNamespace.outOfCollectorsReach(
                    profile,
                    state,
                    record.withOwner(profile.ownerName())
                            .withInventory(record.inventory().withCreatedOnce(createdOnce))
                            .withFormerRestrictionsOf(NamespaceRecord.EMPTY)
                            .withDeletion(actions.recordedDeletion()));
            edit.annotations().remove().add(WellKnown.IMPORT);
        }
        if (!edit.neededOn(namespace).isEmpty()) {
            actions.add(new Action.EditIfUnchanged(Step.REVOKE, namespace, edit.neededOn(namespace)));
        }
    }

    /** A class's own binding may name the accounts of a backup tool, say. It loses only its other subjects. */
    private static boolean mayServePlatform(LiveResource object) {
        return object.kind().is(Kinds.ROLE_BINDING)
                && object.annotations().containsKey(WellKnown.CLASS)
                && !object.annotations().containsKey(WellKnown.KEEP)
                && !BuiltInNames.include(object.name());
    }
}
