package org.kubeflow.profiles.plan;

import java.util.ArrayList;
import java.util.List;
import org.kubeflow.profiles.api.Profile;
import org.kubeflow.profiles.api.WellKnown;
import org.kubeflow.profiles.desired.BuiltInNames;
import org.kubeflow.profiles.desired.Expiry;
import org.kubeflow.profiles.desired.Step;

/**
 * Puts the actions on a Profile's objects in order with those on its Namespace and on the Profile itself.
 *
 * @param onObjects in the order of their steps
 * @param allRead whether the planner saw everything that it looked for
 */
record Schedule(ClusterView view, DesiredNamespace namespace, List<Action> onObjects, boolean allRead) {
    List<Action> inFull() {
        Profile profile = namespace.profile();
        Placement placement = namespace.placement();
        LiveResource live = placement.live();
        List<Action> actions = new ArrayList<>(onObjects.stream()
                .filter(action -> action.step() == Step.REVOKE)
                .toList());
        if (!profile.finalizers().contains(WellKnown.FINALIZER)) {
            // With no status, only this write proves that the Profile was read under our CRD.
            actions.add(
                    profile.storedStatus() == Profile.StoredStatus.ABSENT ? 0 : actions.size(),
                    new Action.AddFinalizer());
        }
        if (placement.state() == Placement.State.TO_REQUEST
                || (!placement.ours() && !placement.name().equals(profile.name()))) {
            actions.add(new Action.RecordNamespaceName(placement.name()));
        }
        if (live == null) {
            actions.add(new Action.CreateNamespace(namespace));
        } else if (!namespace.differenceFrom(live).isEmpty()) {
            actions.add(new Action.UpdateNamespace(namespace, live, placement.ours() ? protect(live) : null));
        }
        onObjects.stream().filter(action -> action.step() != Step.REVOKE).forEach(actions::add);

        actions.addAll(finalActions(namespace.inventory().after(namespace.desired(), isComplete())));
        return List.copyOf(actions);
    }

    /**
     * What is still done for a Profile that is suspended or cannot be provisioned: taking access away, and keeping its data safe.
     *
     * @param writable whether the Namespace can be written to
     */
    List<Action> protectionOnly(boolean writable) {
        LiveResource live = namespace.placement().live();
        if (!namespace.placement().ours() || live == null) {
            return List.of();
        }
        List<Action> actions = new ArrayList<>();
        onObjects.stream()
                .map(action -> action.writes().isPresent() ? action.fallback() : action)
                .filter(action -> action != null && action.step() == Step.REVOKE && takesSomethingAway(action))
                .forEach(actions::add);
        if (writable) {
            // A lock is a kind of revocation.
            onObjects.stream()
                    .filter(action -> action.writes().isPresent()
                            && BuiltInNames.original(action.name()).equals(Expiry.QUOTA))
                    .forEach(actions::add);
            if (namespace.isCollectableThoughRetained(live)
                    && !namespace.profile().finalizers().contains(WellKnown.FINALIZER)) {
                actions.add(new Action.AddFinalizer());
            }
            if (!namespace.protection(live).isEmpty()) {
                actions.add(protect(live));
            }
            NamespaceInventory inventory = namespace.inventory();
            actions.addAll(
                    finalActions(isComplete() ? inventory.withoutUndesiredOnce(namespace.desired()) : inventory));
        }
        return List.copyOf(actions);
    }

    boolean hasMoreThanProtection() {
        LiveResource live = namespace.placement().live();
        return live == null
                || namespace.differsInMoreThanRecords(live)
                || onObjects.stream().anyMatch(action -> action.writes().isPresent() || action.step() != Step.REVOKE);
    }

    private boolean isComplete() {
        return allRead && !namespace.desired().unresolved().hasObjects();
    }

    private Action protect(LiveResource live) {
        return new Action.Edit(Step.NAMESPACE, live, namespace::protection, false);
    }

    /** A binding that only lacks a subject differs too. One that cannot be read is tried. */
    private boolean takesSomethingAway(Action action) {
        return !(action instanceof Action.Narrow narrow)
                || new Reads()
                        .attempt(() -> view.read(narrow.kind(), narrow.live().namespace(), narrow.name())
                                .flatMap(object -> Revocations.narrowed(object, narrow.desired()))
                                .isPresent())
                        .orElse(true);
    }

    /** Removes the operator's own admin binding from a requested project, and then records the inventory. */
    private List<Action> finalActions(NamespaceInventory done) {
        NamespaceInventory before = namespace.inventory();
        String requester = namespace.placement().annotation(NamespaceOwnership.REQUESTER);
        boolean requested = namespace.placement().state() == Placement.State.TO_REQUEST
                || (!before.requesterRemoved() && !requester.isEmpty() && requester.equals(view.operatorUser()));
        if (requested) {
            return List.of(
                    new Action.RemoveRequester(
                            Step.REVOKE, namespace.placement().name()),
                    new Action.RecordInventory(Step.CONTENT, before, done.withRequesterRemoved()));
        }
        return done.equals(before) ? List.of() : List.of(new Action.RecordInventory(Step.CONTENT, before, done));
    }
}
