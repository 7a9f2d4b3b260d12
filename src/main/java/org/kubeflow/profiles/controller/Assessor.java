package org.kubeflow.profiles.controller;

import jakarta.inject.Singleton;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.Function;
import java.util.function.Supplier;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import org.kubeflow.profiles.api.Condition;
import org.kubeflow.profiles.api.Kinds;
import org.kubeflow.profiles.api.Marks;
import org.kubeflow.profiles.api.Notice;
import org.kubeflow.profiles.api.Problem;
import org.kubeflow.profiles.api.Profile;
import org.kubeflow.profiles.api.ProfileClass;
import org.kubeflow.profiles.api.ResourceKind;
import org.kubeflow.profiles.api.SccRequest;
import org.kubeflow.profiles.apply.Applier;
import org.kubeflow.profiles.apply.Caches;
import org.kubeflow.profiles.apply.Inventory;
import org.kubeflow.profiles.apply.Observed;
import org.kubeflow.profiles.apply.Plan;
import org.kubeflow.profiles.apply.Tenancy;
import org.kubeflow.profiles.classes.ClassResolver;
import org.kubeflow.profiles.config.ActiveSettings;
import org.kubeflow.profiles.desired.Desired;
import org.kubeflow.profiles.desired.Inputs;
import org.kubeflow.profiles.desired.Members;
import org.kubeflow.profiles.desired.ResolvedClass;
import org.kubeflow.profiles.desired.Wanted;
import org.kubeflow.profiles.namespaces.Ledger;
import org.kubeflow.profiles.namespaces.Locator;
import org.kubeflow.profiles.namespaces.Ownership;
import org.kubeflow.profiles.namespaces.Placement;
import org.kubeflow.profiles.namespaces.Retention;
import org.kubeflow.profiles.namespaces.WantedNamespace;
import org.kubeflow.profiles.platform.ApiException;
import org.kubeflow.profiles.platform.Discovery;
import org.kubeflow.profiles.preflight.Gap;
import org.kubeflow.profiles.preflight.Intent;
import org.kubeflow.profiles.preflight.OperatorNeeds;
import org.kubeflow.profiles.preflight.Preflight;
import org.kubeflow.profiles.preflight.Right;
import org.kubeflow.profiles.scc.SccRoles;

/** Decides what a Profile needs: its namespace, its objects, the writes and the rights for them. It writes nothing. */
@Singleton
public class Assessor {
    private final ActiveSettings settings;
    private final Discovery discovery;
    private final Locator locator;
    private final ClassResolver classes;
    private final SccRoles sccRoles;
    private final Watches watches;
    private final Inventory inventory;
    private final Caches caches;
    private final Applier applier;
    private final Preflight preflight;

    public Assessor(
            ActiveSettings settings,
            Discovery discovery,
            Locator locator,
            ClassResolver classes,
            SccRoles sccRoles,
            Watches watches,
            Inventory inventory,
            Caches caches,
            Applier applier,
            Preflight preflight) {
        this.settings = settings;
        this.discovery = discovery;
        this.locator = locator;
        this.classes = classes;
        this.sccRoles = sccRoles;
        this.watches = watches;
        this.inventory = inventory;
        this.caches = caches;
        this.applier = applier;
        this.preflight = preflight;
    }

    public Assessment assess(Profile profile) {
        Set<Gap> gaps = new LinkedHashSet<>(watches.ensure(watches.always()));
        Placement placement = locator.locate(profile);
        Ledger ledger = Ledger.of(placement);
        ClassResolver.Choice choice = classes.choose(profile, ledger.defaultClass());
        Desired desired = desired(profile, placement.name(), namespaceState(profile, placement), choice.resolved());
        List<Problem> problems = problems(placement, choice, desired);

        List<ResourceKind> kinds = placement.refusal() == null ? kinds(desired, ledger) : List.of();
        gaps.addAll(choice.gaps());
        gaps.addAll(watches.ensure(kinds));

        ProfileClass profileClass = choice.source();
        String defaultClass = profileClass != null && profile.spec().className().isEmpty() ? profileClass.name() : "";
        Retention retention = Retention.of(profile, placement, profileClass, settings.get());
        var namespace = WantedNamespace.of(
                profile, placement, desired, retention, settings.get(), ledger.during(desired, defaultClass));
        var tenancy = new Tenancy(profile, placement.created(), caches::wasOurs);
        List<Gap> unread = new ArrayList<>();
        List<Observed> existing = existing(profile, placement, kinds, desired, unread);
        gaps.addAll(unread);
        List<Wanted> objects = Stream.concat(desired.shared().stream(), desired.objects().stream())
                .toList();
        Plan plan = applier.withoutRepeats(Plan.of(objects, existing, tenancy, ledger.createdOnce()), profile);
        if (problems.isEmpty() && !profile.spec().suspend()) {
            gaps.addAll(missingRights(namespace, plan));
        }
        return new Assessment(namespace, choice, tenancy, existing, kinds, plan, problems, List.copyOf(gaps), unread);
    }

    /** What to go by when even assessing has failed: enough to take away the access that the spec itself rules out. */
    public Optional<Assessment> assessAccessOnly(Profile profile) {
        Placement placement = locator.locate(profile);
        if (!placement.ours()) {
            return Optional.empty();
        }
        Desired desired = Desired.of(new Inputs(
                profile,
                placement.name(),
                settings.get(),
                Map.of(),
                null,
                discovery.authorizationPolicy().orElse(null),
                discovery.serves(Kinds.SCC),
                Set.of(),
                new Inputs.NamespaceState(Map.of(), false, false)));
        List<ResourceKind> kinds =
                inventory.basicKinds().stream().filter(Kinds::grantsAccess).toList();
        List<Observed> existing = kinds.stream()
                .flatMap(kind ->
                        asFarAsAllowed(
                                kind,
                                placement.name(),
                                () -> inventory.labelled(kind, placement.name()),
                                new ArrayList<>())
                                .stream())
                .toList();
        var namespace = WantedNamespace.of(
                profile,
                placement,
                desired,
                Retention.of(profile, placement, null, settings.get()),
                settings.get(),
                Ledger.of(placement));
        var unknown = new ClassResolver.Choice(null, false, List.of(), List.of());
        return Optional.of(new Assessment(
                namespace,
                unknown,
                new Tenancy(profile, placement.created(), caches::wasOurs),
                existing,
                kinds,
                new Plan(List.of(), List.of()),
                List.of(),
                List.of(),
                List.of()));
    }

    /** The objects that a Profile would have in this namespace, on this cluster. */
    public Desired desired(
            Profile profile,
            String namespace,
            Inputs.NamespaceState namespaceState,
            @Nullable ResolvedClass profileClass) {
        boolean sccServed = discovery.serves(Kinds.SCC);
        Stream<String> sccs = Stream.concat(
                        profile.spec().securityContextConstraints().stream(),
                        Stream.ofNullable(profileClass)
                                .flatMap(each -> each.source().spec().securityContextConstraints().stream()))
                .map(SccRequest::name)
                .filter(name -> sccServed && settings.get().sccs().allowed().contains(name));
        return Desired.of(new Inputs(
                profile,
                namespace,
                settings.get(),
                settings.labelsFile().labels(),
                profileClass,
                discovery.authorizationPolicy().orElse(null),
                sccServed,
                sccRoles.absentAmong(sccs),
                namespaceState));
    }

    private Inputs.NamespaceState namespaceState(Profile profile, Placement placement) {
        Observed live = placement.live();
        return new Inputs.NamespaceState(
                live == null ? Map.of() : live.labels(),
                placement.createdByOperator(profile),
                settings.get().sparesImportsIstioPolicies()
                        && !placement.created()
                        && placement.refusal() == null
                        && !hasOwnerPolicy(profile, placement));
    }

    /** A cache miss is confirmed with the server, until the status has reported it. */
    private boolean hasOwnerPolicy(Profile profile, Placement placement) {
        boolean reported = profile.ready()
                && profile.status()
                        .condition(Notice.Topic.ISTIO_IMPORTED.conditionType())
                        .filter(condition -> condition.reason().equals(Notice.Topic.ISTIO_IMPORTED.reason()))
                        .isPresent();
        return discovery
                .authorizationPolicy()
                .filter(kind -> placement.live() != null)
                .flatMap(kind -> inventory
                        .cached(kind, placement.name(), Members.OWNER_POLICY)
                        .or(() -> reported
                                ? Optional.empty()
                                : inventory.fresh(kind, placement.name(), Members.OWNER_POLICY)))
                .isPresent();
    }

    private static List<Problem> problems(Placement placement, ClassResolver.Choice choice, Desired desired) {
        Set<Problem> problems = new LinkedHashSet<>(desired.problems());
        problems.addAll(choice.problems());
        Stream.ofNullable(placement.refusal()).forEach(problems::add);
        if (placement.ours() && placement.live() != null && placement.live().deleting()) {
            problems.add(Ownership.terminating(placement.name()));
        }
        return List.copyOf(problems);
    }

    private List<ResourceKind> kinds(Desired desired, Ledger ledger) {
        Map<String, ResourceKind> kinds = new LinkedHashMap<>();
        Stream.of(
                        inventory.basicKinds().stream(),
                        desired.shared().stream().map(Wanted::kind),
                        desired.objects().stream().map(Wanted::kind),
                        ledger.servedKinds(discovery).stream())
                .flatMap(Function.identity())
                .forEach(kind -> kinds.putIfAbsent(kind.id(), kind));
        return List.copyOf(kinds.values());
    }

    /**
     * A converged Profile is compared with the caches. Any other gets a look at the server, which finds what
     * Kubeflow's controller wrote; after an edit, that look is for bindings that have shed their label to outlive it.
     */
    private List<Observed> existing(
            Profile profile, Placement placement, List<ResourceKind> kinds, Desired desired, List<Gap> unread) {
        Observed namespace = placement.live();
        boolean wasReady = placement.ours()
                && namespace != null
                && namespace.labels().containsKey(Marks.PROFILE)
                && profile.status()
                        .condition(Condition.READY)
                        .filter(Condition::holds)
                        .isPresent();
        List<Observed> existing = new ArrayList<>();
        for (ResourceKind kind : kinds) {
            if (namespace != null && kind.namespaced()) {
                boolean thorough = wasReady ? !profile.ready() && Kinds.grantsAccess(kind) : Inventory.isBasic(kind);
                existing.addAll(asFarAsAllowed(
                        kind,
                        namespace.name(),
                        () -> thorough
                                ? inventory.thorough(kind, namespace.name())
                                : inventory.labelled(kind, namespace.name()),
                        unread));
            }
        }
        if (placement.refusal() == null) {
            desired.shared()
                    .forEach(wanted -> existing.addAll(asFarAsAllowed(
                            wanted.kind(),
                            "",
                            () -> inventory.shared(wanted.kind(), wanted.name()).stream()
                                    .toList(),
                            unread)));
        }
        return existing;
    }

    /** A refused list becomes a missing permission, which stops provisioning. The owner's access can still be taken away. */
    private List<Observed> asFarAsAllowed(
            ResourceKind kind, String namespace, Supplier<List<Observed>> list, List<Gap> unread) {
        try {
            return list.get();
        } catch (ApiException e) {
            if (!e.deniedByRbac()) {
                throw e;
            }
            unread.add(new Gap(Right.on("list", kind, "", ""), "to list " + kind.kind()));
            return kind.is(Kinds.ROLE_BINDING)
                    ? inventory.fresh(kind, namespace, Members.OWNER_BINDING).stream()
                            .toList()
                    : List.of();
        }
    }

    /** What is in place needs no review, and pruning goes ahead in any case. */
    private List<Gap> missingRights(WantedNamespace namespace, Plan plan) {
        List<Intent> intents = new ArrayList<>(namespace.isInPlace() ? List.of() : namespace.intents());
        plan.writes()
                .forEach(write -> intents.add(Intent.toManage(
                        write.wanted(),
                        write.live() != null,
                        namespace.placement().live() != null)));
        if (intents.isEmpty()) {
            return List.of();
        }
        intents.addAll(OperatorNeeds.onProfiles());
        intents.addAll(Intent.knownRoles(namespace.desired()));
        return preflight.missing(intents);
    }
}
