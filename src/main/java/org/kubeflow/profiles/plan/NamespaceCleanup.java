package org.kubeflow.profiles.plan;

import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.Function;
import java.util.function.Predicate;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import org.kubeflow.profiles.api.Kinds;
import org.kubeflow.profiles.api.Profile;
import org.kubeflow.profiles.api.ResourceKind;
import org.kubeflow.profiles.api.Syntax;
import org.kubeflow.profiles.api.WellKnown;
import org.kubeflow.profiles.desired.DesiredResource;
import org.kubeflow.profiles.desired.KindPolicy;
import org.kubeflow.profiles.desired.Members;
import org.kubeflow.profiles.desired.Step;

/** Plans the end of a Profile's hold on its namespace. Every such plan can be made again after a crash halfway. */
public record NamespaceCleanup(ClusterView view) {

    /** What becomes of the namespace. */
    public enum Disposition {
        DELETE("deleted"),
        /** Ends all access, and leaves the rest until the deletion delay is over. */
        DELAY("deleted"),
        /** Removes the access, objects, labels and annotations that we added. */
        RELEASE("released, with its content"),
        /** Leaves everything, so that a Profile of the same name and owner attaches again. */
        ORPHAN("kept, with everything in it"),
        /** Leaves everything but our labels and annotations. */
        UNLABEL("kept, with everything in it but our labels and annotations");

        private final String result;

        Disposition(String result) {
            this.result = result;
        }

        public String result() {
            return result;
        }
    }

    /** @throws ApiException when something that decides the namespace's fate, or that is to be kept, cannot be read */
    ProfilePlan planDeletion(Profile profile) {
        if (!profile.finalizers().contains(WellKnown.FINALIZER)) {
            return plan(profile, new ProfilePlan.NoNamespace(), List.of(), CloudPlan.NONE);
        }
        ProfilePlan cleanup = planCleanup(profile, profile.annotations().get(WellKnown.RELEASE));
        // The namespace holds the record of the cloud's grants, so only access goes before they have.
        List<Action> actions = cleanup.cloud().problems().isEmpty()
                ? Stream.concat(cleanup.actions().stream(), Stream.of(new Action.RemoveFinalizer()))
                        .toList()
                : cleanup.actions().stream()
                        .filter(action -> action.step() == Step.REVOKE)
                        .toList();
        return plan(profile, cleanup.goal(), actions, cleanup.cloud());
    }

    /** Plans the whole cleanup, so that whatever cannot be read stops the release before its first write. */
    ProfilePlan planRelease(Profile profile, boolean keepObjects) {
        String how = keepObjects ? WellKnown.RELEASE_KEEP_OBJECTS : WellKnown.RELEASE_NAMESPACE;
        ProfilePlan whole = planCleanup(profile, how);
        ProfilePlan.Goal goal = whole.goal();
        List<Action> actions = new ArrayList<>();
        // Kubeflow's controller, if it still runs, clears the finalizer at once and leaves the rest to the garbage
        // collector.
        if (goal instanceof ProfilePlan.Cleanup cleanup && cleanup.namespace().reference() != null) {
            new NamespaceResolver(view)
                    .held(profile)
                    .ifPresent(placement -> actions.add(new Action.Edit(
                            Step.NAMESPACE,
                            cleanup.namespace(),
                            live -> DesiredNamespace.outOfCollectorsReach(profile, placement, live),
                            false)));
        }
        Optional<LiveResource> waiting =
                goal instanceof ProfilePlan.NoNamespace ? waitingFor(profile) : Optional.empty();
        if (waiting.isPresent()) {
            goal = new ProfilePlan.Cleanup(waiting.get(), Disposition.ORPHAN, "its pending deletion is called off");
            actions.add(new Action.Edit(Step.NAMESPACE, waiting.get(), NamespaceCleanup::callingOff, true));
        }
        actions.add(new Action.ReleaseProfile(how));
        return plan(profile, goal, actions, whole.cloud());
    }

    /** The namespace that the Profile has not taken back yet, and that would be deleted once the Profile was gone. */
    private Optional<LiveResource> waitingFor(Profile profile) {
        return Stream.concat(
                        view.namespacesLabelled(profile.name()).stream(),
                        Stream.ofNullable(profile.annotations().get(WellKnown.IMPORT_FROM))
                                .filter(Syntax::isDnsLabel)
                                .flatMap(name -> view.fresh(Kinds.NAMESPACE, "", name).stream()))
                .filter(namespace -> PendingDeletion.deadlineOf(namespace).isPresent()
                        && PendingDeletion.isHeldOffBy(profile, namespace))
                .filter(namespace -> namespace.annotation(WellKnown.IMPORT).isEmpty()
                        || NamespaceOwnership.consents(profile, namespace))
                .findFirst();
    }

    /** Without our label there is no deadline, and the record still gives a later import its terms. */
    private static Difference callingOff(LiveResource namespace) {
        Difference difference = orphaning(namespace);
        difference.labels().remove().add(WellKnown.PROFILE);
        return difference;
    }

    /** @param release how a command has asked for the namespace to be kept, if one has */
    private ProfilePlan planCleanup(Profile profile, @Nullable String release) {
        Placement placement = new NamespaceResolver(view).held(profile).orElse(null);
        if (placement == null || placement.live() == null) {
            return plan(
                    profile,
                    new ProfilePlan.NoNamespace(),
                    List.of(),
                    CloudPlan.ofDeletion(profile, null, WellKnown.RELEASE_KEEP_OBJECTS.equals(release), view));
        }
        LiveResource namespace = placement.live();
        // What the Profile would have if it were not being deleted, as far as that can be told.
        Optional<DesiredNamespace> design = new Reads()
                .attempt(() -> NamespaceDesign.of(profile, placement, view, new Reads())
                        .namespace());
        List<DesiredResource> desired =
                design.map(found -> found.desired().objects()).orElse(List.of());
        List<LiveResource> present = new ArrayList<>();
        KindPolicy.inAnyProfile(view.authorizationPolicy().orElse(null))
                .forEach(kind -> present.addAll(list(kind, namespace, "", desired)));
        // A class's kind may be out of reach for long, as behind a conversion webhook that is down.
        var reads = new Reads();
        var readsOfData = new Reads();
        NamespaceInventory.of(placement)
                .servedKinds(view, reads)
                .forEach(kind -> (KindPolicy.of(kind).has(KindPolicy.Trait.HOLDS_DATA) ? readsOfData : reads)
                        .attempt(() -> list(kind, namespace, WellKnown.PROFILE, desired))
                        .ifPresent(present::addAll));

        var ownership = ResourceOwnership.of(profile, placement, (uid, profileUid) -> false);
        ProfilePlan.Cleanup goal = release == null
                ? new NamespaceFate(view)
                        .decide(ownership, placement, namespace, OrphanDetection.evidence(ownership, desired, present))
                : new ProfilePlan.Cleanup(
                        namespace,
                        release.equals(WellKnown.RELEASE_KEEP_OBJECTS) ? Disposition.UNLABEL : Disposition.RELEASE,
                        "");
        Disposition disposition = goal.disposition();
        // The garbage collector would take what is to be kept. Otherwise it finishes the job, but takes no label off a
        // volume.
        boolean keepsObjects = disposition == Disposition.ORPHAN || disposition == Disposition.UNLABEL;
        Stream.concat(
                        reads.failures().stream().filter(failure -> keepsObjects),
                        readsOfData.failures().stream()
                                .filter(failure ->
                                        keepsObjects || (disposition == Disposition.RELEASE && !failure.refused())))
                .findFirst()
                .ifPresent(failure -> {
                    throw failure;
                });

        List<LiveResource> objects = present.stream()
                .filter(object -> ownership.owns(object)
                        || object.refersTo(profile)
                        || object.labelledFor(profile)
                        || (Members.isOwnerBinding(object.kind(), object.name())
                                && !WellKnown.split(placement.annotation(WellKnown.KEPT_AT_IMPORT))
                                        .contains(object.id())))
                .sorted(Comparator.comparing(object -> !KindPolicy.grantsAccess(object.kind())))
                .toList();
        CloudPlan cloud = CloudPlan.ofDeletion(profile, placement, keepsObjects, view);
        if (disposition == Disposition.DELAY) {
            return plan(
                    profile,
                    goal,
                    DelayedCleanup.actions(profile, placement, goal, objects, design.orElse(null), view),
                    cloud);
        }
        List<Action> actions =
                new ArrayList<>(disposition == Disposition.UNLABEL ? setSharedObjectsAside(objects) : List.of());

        boolean lingers = !cloud.problems().isEmpty() && disposition == Disposition.DELETE;
        List<Action> onObjects = objects.stream()
                .flatMap(object -> DelayedCleanup.closing(object, lingers ? design.orElse(null) : null, view.settings())
                        .or(() -> onObject(object, goal, ownership))
                        .stream())
                .toList();
        onObjects.stream().filter(DoubtfulCleanup::removesNoEvidence).forEach(actions::add);
        DoubtfulCleanup.recordingTheDoubt(profile, goal).forEach(actions::add);
        onObjects.stream()
                .filter(Predicate.not(DoubtfulCleanup::removesNoEvidence))
                .forEach(actions::add);
        DoubtfulCleanup.restoringGuardrails(profile, goal, desired, present).forEach(actions::add);
        onNamespace(namespace, disposition, profile).ifPresent(actions::add);
        return plan(profile, goal, actions, cloud);
    }

    /** Metadata decides what goes. Of a binding, the subjects are told in Events. */
    private List<LiveResource> list(
            ResourceKind kind, LiveResource namespace, String selector, List<DesiredResource> desired) {
        var budget = new ListBudget(desired.stream());
        return kind.is(Kinds.ROLE_BINDING)
                ? view.list(kind, namespace.name(), selector, budget)
                : view.listMetadata(kind, namespace.name(), selector, budget);
    }

    /** The bindings are about to lose our labels, and what they grant must outlast that. */
    private List<Action> setSharedObjectsAside(List<LiveResource> objects) {
        List<String> bindings = objects.stream()
                .filter(object -> object.kind().is(Kinds.ROLE_BINDING))
                .map(LiveResource::name)
                .toList();
        Difference keep = Difference.ofAnnotations(new KeyEdit(Map.of(WellKnown.KEEP, "true"), Set.of()));
        return view.sharedObjectsGrantedBy(bindings).stream()
                .filter(shared -> !shared.kept())
                .<Action>map(shared -> new Action.Edit(Step.ACCESS, shared, live -> keep, false))
                .toList();
    }

    private static Optional<Action> onObject(
            LiveResource object, ProfilePlan.Cleanup goal, ResourceOwnership ownership) {
        boolean access = KindPolicy.grantsAccess(object.kind());
        Step step = access ? Step.REVOKE : Step.CONTENT;
        Optional<Action> delete = Optional.of(new Action.Delete(step, object, object.reference() != null));
        return switch (goal.disposition()) {
            // A namespace can take long to go, and its bindings work until it has.
            case DELETE, DELAY -> delete.filter(action -> access);
            case RELEASE -> {
                boolean ours = access || ownership.owns(object);
                // A tenant can raise this doubt, and must not get rid of a ceiling by it.
                boolean stays = goal.doubt().equals(NamespaceFate.MAYBE_ORPHANED)
                        && KindPolicy.of(object.kind()).step() == Step.GUARDRAILS;
                yield ours && !object.kept() && !stays
                        ? delete
                        : release(step, object, ours ? Difference::releasing : Difference::unlabelling);
            }
            case ORPHAN -> release(step, object, Difference::unreferencing);
            case UNLABEL -> release(step, object, Difference::unlabelling);
        };
    }

    private static Optional<Action> onNamespace(LiveResource namespace, Disposition disposition, Profile profile) {
        return switch (disposition) {
            case DELETE ->
                namespace.deleting()
                        ? Optional.empty()
                        : Optional.of(new Action.Delete(Step.NAMESPACE, namespace, false));
            case DELAY -> Optional.empty();
            case RELEASE -> release(Step.NAMESPACE, namespace, live -> releasing(live, profile));
            case ORPHAN -> release(Step.NAMESPACE, namespace, NamespaceCleanup::orphaning);
            case UNLABEL -> release(Step.NAMESPACE, namespace, Difference::unlabelling);
        };
    }

    private static Optional<Action> release(Step step, LiveResource object, Function<LiveResource, Difference> edit) {
        return edit.apply(object).isEmpty() ? Optional.empty() : Optional.of(new Action.Edit(step, object, edit, true));
    }

    /** A consent by name would let in a Profile of that name with any owner, and only Profiles count against a budget. */
    private static Difference orphaning(LiveResource namespace) {
        Difference difference = Difference.unreferencing(namespace);
        Stream.of(WellKnown.IMPORT, WellKnown.GRANTED)
                .filter(namespace.annotations()::containsKey)
                .forEach(difference.annotations().remove()::add);
        return difference;
    }

    /** Pod Security labels stay: what still runs there must not become free to do more. */
    private static Difference releasing(LiveResource namespace, Profile profile) {
        Difference difference = Difference.unlabelling(namespace);
        WellKnown.split(namespace.annotation(WellKnown.MANAGED_LABELS)).stream()
                .filter(key -> !key.startsWith("pod-security.kubernetes.io/"))
                .forEach(difference.labels().remove()::add);
        difference.annotations().remove().addAll(WellKnown.split(namespace.annotation(WellKnown.MANAGED_ANNOTATIONS)));
        difference.annotations().remove().remove(WellKnown.FORMER_OWNER);
        if (!namespace.annotations().containsKey(WellKnown.FORMER_OWNER)) {
            difference
                    .annotations()
                    .set()
                    .put(
                            WellKnown.FORMER_OWNER,
                            namespace.annotations().getOrDefault(WellKnown.OWNER, profile.ownerName()));
            difference.annotations().remove().add(WellKnown.OWNER);
        }
        return difference;
    }

    private static ProfilePlan plan(Profile profile, ProfilePlan.Goal goal, List<Action> actions, CloudPlan cloud) {
        return new ProfilePlan(profile, goal, List.copyOf(actions), List.of(), List.of(), cloud);
    }
}
