package org.kubeflow.profiles.plan;

import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.Stream;
import org.kubeflow.profiles.access.EffectiveProfile;
import org.kubeflow.profiles.access.Exclusion;
import org.kubeflow.profiles.api.BuiltInNames;
import org.kubeflow.profiles.api.Kinds;
import org.kubeflow.profiles.api.Profile;
import org.kubeflow.profiles.api.WellKnown;
import org.kubeflow.profiles.namespace.DeletionOutcome;
import org.kubeflow.profiles.namespace.NamespaceRecord;
import org.kubeflow.profiles.namespace.NamespaceState;
import org.kubeflow.profiles.plan.diff.Difference;
import org.kubeflow.profiles.plan.diff.KeyEdit;
import org.kubeflow.profiles.plan.diff.KindPolicy;
import org.kubeflow.profiles.plan.diff.LiveResource;
import org.kubeflow.profiles.plan.diff.Step;
import org.kubeflow.profiles.view.ClusterView;
import org.kubeflow.profiles.view.DeletionStart;

/** Plans how the operator lets go of a namespace that is kept. */
final class Releasing {
    private final ClusterView view;
    private final EffectiveProfile effective;
    private final Profile profile;
    private final NamespaceState.Existing state;
    private final LiveResource namespace;
    private final DeletionOutcome outcome;
    private final CleanupActions actions;

    Releasing(
            ClusterView view,
            EffectiveProfile effective,
            NamespaceState.Existing state,
            DeletionOutcome outcome,
            CleanupActions actions) {
        this.view = view;
        this.effective = effective;
        this.state = state;
        this.outcome = outcome;
        this.actions = actions;
        profile = effective.profile();
        namespace = state.live();
    }

    /** Ends our grants and loosens no protection, so a namespace that is locked or has expired stays closed. */
    void release(List<LiveResource> objects) {
        if (NamespaceState.pending(namespace).isPresent()) {
            // From here on a running operator helps with the release, and does not close the namespace again.
            actions.edit(
                    Step.CONFIRM,
                    namespace,
                    state.record().withFormerOwner(formerOwner()).editOf(namespace),
                    false);
        }
        Exclusion everybody = Exclusion.ofEverybody(view.settings());
        for (LiveResource object : objects) {
            boolean ours = actions.ownership().owns(object)
                    || KindPolicy.grantsAccess(object.kind())
                    || BuiltInNames.isStopQuota(object.kind(), object.name());
            if (!ours || object.kept()) {
                // An account loses what we put on it, whichever Profile a tenant has labelled it for.
                boolean furnished = ours || object.kind().is(Kinds.SERVICE_ACCOUNT);
                actions.edit(
                        Step.CONTENT,
                        object,
                        furnished ? Difference.releasing(object) : Difference.unlabelling(object),
                        true);
            } else if (CleanupActions.endsWithProfile(object) || !outlivesRelease(object)) {
                actions.delete(object);
            } else {
                if (KindPolicy.grantsAccess(object.kind())
                        && view.read(object.kind(), object.namespace(), object.name())
                                .filter(everybody::isNamedBy)
                                .isPresent()) {
                    actions.add(new Action.Exclude(Step.REVOKE, object, everybody, false));
                }
                Difference edit = Difference.releasing(object);
                edit.annotations().set().put(WellKnown.RELEASED, object.namespace() + "/" + object.name());
                edit.annotations().remove().remove(WellKnown.RELEASED);
                actions.edit(Step.CONTENT, object, edit, true);
            }
        }
        if (!namespace.deleting()) {
            actions.exclude(state, Exclusion.of(effective.membership(), view.settings()));
        }
        actions.edit(Step.FINISH, namespace, releasingNamespace(), true);
    }

    /** Pods run on, and need their accounts and all that protects them. */
    private boolean outlivesRelease(LiveResource object) {
        if (BuiltInNames.isStopQuota(object.kind(), object.name())) {
            return effective.closed();
        }
        return Stream.of(Kinds.SERVICE_ACCOUNT, Kinds.NETWORK_POLICY, Kinds.AUTHORIZATION_POLICY)
                .anyMatch(object.kind()::is);
    }

    /** Pod Security labels stay: what still runs there must not become free to do more. */
    private Difference releasingNamespace() {
        NamespaceRecord record = state.record();
        Difference edit = Difference.unlabelling(namespace);
        record.managedLabels().stream()
                .filter(key -> !key.startsWith("pod-security.kubernetes.io/"))
                .forEach(edit.labels().remove()::add);
        edit.annotations().remove().addAll(record.managedAnnotations());
        edit.annotations().remove().add(WellKnown.OWNER);
        edit.annotations()
                .set()
                .putAll(NamespaceRecord.EMPTY.withFormerOwner(formerOwner()).annotations());
        edit.annotations().remove().removeAll(edit.annotations().set().keySet());
        return edit;
    }

    private String formerOwner() {
        return Stream.of(state.record().formerOwner(), state.record().owner(), profile.ownerName())
                .filter(name -> !name.isEmpty())
                .findFirst()
                .orElse("(none)");
    }

    void leave(List<LiveResource> objects) {
        if (outcome.reason() == DeletionOutcome.KeepReason.ORPHANED) {
            actions.recordStart(DeletionStart.ORPHAN);
        }
        objects.forEach(object -> actions.edit(Step.CONTENT, object, Difference.unreferencing(object), true));
        // Only Profiles count against a budget. Its owner must not shed a lock or an expiry by creating the Profile
        // again.
        NamespaceRecord record = state.record().withGrant(null);
        if (effective.closed()
                || !profile.spec().values().isEmpty()
                || effective.lifetime().expiresAt() != null) {
            record = record.withDeletion(actions.recordedDeletion());
        }
        KeyEdit annotations = record.editOf(namespace).annotations();
        // A consent by name would let in a Profile of that name with any owner.
        annotations.remove().add(WellKnown.IMPORT);
        actions.edit(Step.FINISH, namespace, new Difference(KeyEdit.none(), annotations, true, false), true);
    }

    void unlabel(List<LiveResource> objects) {
        // The bindings are about to lose our labels, and what they grant must outlast that.
        List<String> bindings = objects.stream()
                .filter(object -> object.kind().is(Kinds.ROLE_BINDING))
                .map(LiveResource::name)
                .toList();
        view.sharedObjectsGrantedBy(bindings)
                .forEach(shared -> actions.edit(
                        Step.ACCESS,
                        shared,
                        Difference.ofAnnotations(new KeyEdit(Map.of(WellKnown.KEEP, "true"), Set.of())),
                        false));
        objects.forEach(object -> actions.edit(Step.CONTENT, object, Difference.unlabelling(object), true));
        actions.edit(Step.FINISH, namespace, Difference.unlabelling(namespace), true);
    }
}
