package org.kubeflow.profiles.plan;

import java.util.LinkedHashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.Stream;
import org.kubeflow.profiles.api.Condition;
import org.kubeflow.profiles.api.Kinds;
import org.kubeflow.profiles.api.Notice;
import org.kubeflow.profiles.api.Problem;
import org.kubeflow.profiles.api.Profile;
import org.kubeflow.profiles.api.ProfileClass;
import org.kubeflow.profiles.api.ProfileStatus;
import org.kubeflow.profiles.api.Reason;
import org.kubeflow.profiles.api.ResourceKind;
import org.kubeflow.profiles.api.Syntax;
import org.kubeflow.profiles.config.Settings;
import org.kubeflow.profiles.desired.DesiredResource;
import org.kubeflow.profiles.desired.DesiredState;
import org.kubeflow.profiles.desired.Inputs;
import org.kubeflow.profiles.desired.KindPolicy;
import org.kubeflow.profiles.desired.Members;
import org.kubeflow.profiles.desired.SampleProfile;

/** Decides what is to be written for a Profile. It sees the cluster only through a view, and writes nothing. */
public record ProfilePlanner(ClusterView view) {
    /** @throws ApiException when the view cannot even tell which namespace is the Profile's */
    public ProfilePlan plan(Profile profile) {
        return profile.deleting() ? new NamespaceCleanup(view).planDeletion(profile) : planProvisioning(profile);
    }

    /** The start of a release. Once it is executed the Profile is being deleted, and {@link #plan} gives the rest. */
    public ProfilePlan planRelease(Profile profile, boolean keepObjects) {
        return new NamespaceCleanup(view).planRelease(profile, keepObjects);
    }

    /** What a new Profile that asks for nothing itself would get from this class. It has no actions. */
    public ProfilePlan planSample(ProfileClass profileClass) {
        var placement = new Placement(Placement.State.TO_CREATE, SampleProfile.NAME, null, true, null);
        ClassChoice choice = ClassChoice.of(profileClass, view);
        DesiredNamespace namespace = desiredNamespace(SampleProfile.plain(), placement, choice, new Reads());
        var goal = new ProfilePlan.Provision(namespace, profileClass, List.of(), List.of(), true, List.of(), List.of());
        return new ProfilePlan(
                namespace.profile(), goal, List.of(), namespace.desired().problems(), choice.failedReads());
    }

    /** What the Profile would have if it were not being deleted, as far as that can be told. */
    List<DesiredResource> desiredObjects(Profile profile, Placement placement) {
        ClassChoice choice =
                ClassChoice.of(profile, NamespaceInventory.of(placement).defaultClass(), view);
        var reads = new Reads();
        return reads.attempt(() -> desiredNamespace(profile, placement, choice, reads)
                        .desired()
                        .objects())
                .orElse(List.of());
    }

    private ProfilePlan planProvisioning(Profile profile) {
        Placement placement = new NamespaceResolver(view).resolve(profile);
        ClassChoice choice =
                ClassChoice.of(profile, NamespaceInventory.of(placement).defaultClass(), view);
        var reads = new Reads();
        DesiredNamespace namespace = desiredNamespace(profile, placement, choice, reads);
        DesiredState desired = namespace.desired();
        // So far the only read was for the owner's policy. Without its answer, no policy is known to be undesired.
        boolean policiesKnown = reads.failures().isEmpty();
        List<ResourceKind> kinds = placement.refusal() != null
                ? List.of()
                : kinds(namespace, reads).stream()
                        .filter(kind -> policiesKnown || !kind.is(Kinds.AUTHORIZATION_POLICY))
                        .toList();
        List<DesiredResource> expected = desired.objects().stream()
                .filter(resource ->
                        !resource.once() || !namespace.inventory().createdOnce().contains(resource.onceKey()))
                .toList();
        LiveState live = LiveState.read(view, profile, placement, kinds, expected, reads);

        var ownership = new ResourceOwnership(profile, placement.created(), view::wasOurs);
        boolean first = isFirstProvisioning(profile, placement, live, ownership);
        ObjectPlanner.Result objects = ObjectPlanner.plan(namespace, live, ownership, first);
        var schedule = new Schedule(
                view, namespace, objects.actions(), reads.failures().isEmpty());

        Set<Problem> problems = new LinkedHashSet<>(desired.problems());
        problems.addAll(choice.problems());
        Stream.ofNullable(placement.refusal()).forEach(problems::add);
        boolean terminating =
                placement.ours() && placement.live() != null && placement.live().deleting();
        if (terminating) {
            problems.add(NamespaceOwnership.terminating(placement.name()));
        }
        boolean blocked = placement.ours()
                ? terminating || !Syntax.isLabelValue(profile.name())
                : placement.refusal() != null || desired.blocksNewNamespace() || !choice.known();
        boolean inFull = !blocked && !profile.spec().suspend();
        if (inFull) {
            problems.addAll(objects.problems());
        } else if (!blocked
                && (schedule.hasMoreThanProtection() || !objects.problems().isEmpty())) {
            problems.add(new Problem(
                    Reason.SUSPENDED, "There are changes to make, which wait until spec.suspend is removed"));
        }

        List<Notice> notices = Stream.concat(
                        desired.notices().stream(),
                        Stream.of(LostFields.NOTICE).filter(notice -> LostFields.of(profile, placement)))
                .toList();
        return new ProfilePlan(
                profile,
                new ProfilePlan.Provision(
                        namespace,
                        choice.source(),
                        kinds,
                        live.objects().values(),
                        first,
                        notices,
                        inFull ? objects.leftToUser() : List.of()),
                inFull ? schedule.inFull() : schedule.protectionOnly(!blocked),
                List.copyOf(problems),
                Stream.concat(choice.failedReads().stream(), reads.failures().stream())
                        .toList());
    }

    private DesiredNamespace desiredNamespace(Profile profile, Placement placement, ClassChoice choice, Reads reads) {
        Settings settings = view.settings();
        var namespaceState = new Inputs.NamespaceState(
                placement.live() == null ? Map.of() : placement.live().labels(),
                placement.createdByOperator(profile),
                settings.sparesImportsIstioPolicies()
                        && !placement.created()
                        && placement.refusal() == null
                        && !hasOwnerPolicy(profile, placement, reads));
        DesiredState desired = DesiredState.of(new Inputs(
                profile,
                placement.name(),
                settings,
                view.fileLabels(),
                choice.resolved(),
                choice.known(),
                view.authorizationPolicy().orElse(null),
                view.sccGrants(),
                namespaceState));

        NamespaceInventory inventory = NamespaceInventory.of(placement);
        ProfileClass profileClass = choice.source();
        String chosenByDefault =
                profileClass != null && profile.spec().className().isEmpty() ? profileClass.name() : "";
        return new DesiredNamespace(
                profile,
                placement,
                desired,
                Retention.of(profile, placement, profileClass, settings),
                choice.known() || profile.spec().deletionPolicy() != null,
                settings.namespaces().ownerReference(),
                inventory.during(desired, choice.known() ? chosenByDefault : inventory.defaultClass()));
    }

    /** A cache miss is confirmed with the server, until the status has reported it. */
    private boolean hasOwnerPolicy(Profile profile, Placement placement, Reads reads) {
        Notice.Topic topic = Notice.Topic.ISTIO_IMPORTED;
        boolean reported = profile.ready()
                && profile.status()
                        .condition(topic.conditionType())
                        .filter(condition -> condition.reason().equals(topic.reason()))
                        .isPresent();
        ResourceKind kind = view.authorizationPolicy().orElse(null);
        if (kind == null || placement.live() == null) {
            return false;
        }
        return view.cached(kind, placement.name()).orElse(List.of()).stream()
                        .anyMatch(policy -> policy.name().equals(Members.OWNER_POLICY))
                || (!reported
                        && reads.find(() -> view.read(kind, placement.name(), Members.OWNER_POLICY))
                                .isPresent());
    }

    private List<ResourceKind> kinds(DesiredNamespace namespace, Reads reads) {
        Map<String, ResourceKind> kinds = new LinkedHashMap<>();
        KindPolicy.inAnyProfile(view.authorizationPolicy().orElse(null)).forEach(kind -> kinds.put(kind.id(), kind));
        namespace
                .desired()
                .objectsAndPending()
                .forEach(resource -> kinds.putIfAbsent(resource.kind().id(), resource.kind()));
        namespace.inventory().servedKinds(view, reads).forEach(kind -> kinds.putIfAbsent(kind.id(), kind));
        return List.copyOf(kinds.values());
    }

    /** A status from Kubeflow's controller or release 0.1.0 does not say, and their bindings then do. */
    private static boolean isFirstProvisioning(
            Profile profile, Placement placement, LiveState live, ResourceOwnership ownership) {
        ProfileStatus status = profile.status();
        boolean recorded = placement.live() != null
                && placement.live().uid().equals(status.namespaceUID())
                && (status.accessGranted()
                        || status.condition(Condition.READY)
                                .filter(Condition::holds)
                                .isPresent());
        return !placement.ours()
                || !(recorded
                        || live.objects().values().stream()
                                .anyMatch(object -> object.kind().is(Kinds.ROLE_BINDING) && ownership.owns(object)));
    }
}
