package org.kubeflow.profiles.plan;

import java.util.Collections;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Stream;
import org.kubeflow.profiles.api.Condition;
import org.kubeflow.profiles.api.Kinds;
import org.kubeflow.profiles.api.Profile;
import org.kubeflow.profiles.api.ResourceKind;
import org.kubeflow.profiles.api.WellKnown;
import org.kubeflow.profiles.desired.DesiredResource;
import org.kubeflow.profiles.desired.KindPolicy;
import org.kubeflow.profiles.desired.Members;

/**
 * What exists of a Profile's objects, as far as it could be read.
 *
 * @param objects by their ids
 * @param unreadKinds the ids of the kinds of which there may be more
 */
record LiveState(Map<String, LiveResource> objects, Set<String> unreadKinds) {
    /**
     * A Profile that was ready is compared with the caches. Any other gets a look at the server, which finds what
     * Kubeflow's controller wrote. After an edit of the spec, bindings and policies are listed from the server too, because
     * one whose label was removed is not in the cache.
     *
     * @param expected the objects that should exist, which are looked for by name where a list may have missed them
     * @param closed whether the Profile is locked or expired, so that the bindings of others are to be reported
     */
    static LiveState read(
            ClusterView view,
            Profile profile,
            Placement placement,
            List<ResourceKind> kinds,
            List<DesiredResource> expected,
            boolean closed,
            Reads reads) {
        var state = new LiveState(new LinkedHashMap<>(), new HashSet<>());
        LiveResource namespace = placement.live();
        boolean trustCaches = placement.ours()
                && namespace != null
                && namespace.labels().containsKey(WellKnown.PROFILE)
                && profile.status()
                        .condition(Condition.READY)
                        .filter(Condition::holds)
                        .isPresent();
        for (ResourceKind kind : kinds) {
            if (kind.namespaced() && namespace == null) {
                continue;
            }
            Stream<DesiredResource> ofKind =
                    expected.stream().filter(resource -> resource.kind().is(kind));
            if (!kind.namespaced()) {
                ofKind.forEach(
                        shared -> state.add(view.cached(kind, shared.name()).orElse(List.of()))
                                .findByName(shared, view, reads));
                continue;
            }
            Optional<List<LiveResource>> cached = view.cached(kind, placement.name());
            if (trustCaches && cached.isPresent() && ((profile.ready() && !closed) || !KindPolicy.grantsAccess(kind))) {
                state.add(cached.get());
                continue;
            }
            boolean all = KindPolicy.of(kind).has(KindPolicy.Trait.IN_ANY_PROFILE);
            Optional<List<LiveResource>> listed = !all && cached.isPresent()
                    ? cached
                    : reads.attempt(() -> list(view, kind, placement.name(), all ? "" : WellKnown.PROFILE, expected));
            state.add(listed.or(() -> cached).orElse(List.of()));
            if (listed.isEmpty()) {
                state.unreadKinds.add(kind.id());
                // A former owner loses access even where bindings or policies may not be listed.
                ofKind.filter(resource -> Members.isOwnerBinding(kind, resource.name())
                                || Members.isOwnerPolicy(kind, resource.name()))
                        .forEach(binding -> state.findByName(binding, view, reads));
            } else if (!all) {
                ofKind.forEach(resource -> state.findByName(resource, view, reads));
            }
        }
        return new LiveState(Collections.unmodifiableMap(state.objects), Set.copyOf(state.unreadKinds));
    }

    /** A tenant chooses how large their accounts are, and only those in which we set a field have a body to compare. */
    private static List<LiveResource> list(
            ClusterView view, ResourceKind kind, String namespace, String selector, List<DesiredResource> expected) {
        var budget = new ListBudget(expected.stream());
        if (!kind.is(Kinds.SERVICE_ACCOUNT)) {
            return view.list(kind, namespace, selector, budget);
        }
        return view.listMetadata(kind, namespace, selector, budget).stream()
                .flatMap(account -> account.annotations().containsKey(WellKnown.MANAGED_FIELDS)
                                && expected.stream()
                                        .anyMatch(resource -> resource.id().equals(account.id()))
                        ? view.fresh(kind, namespace, account.name()).stream()
                        : Stream.of(account))
                .toList();
    }

    /** Whether it is known that no such object exists. */
    boolean lacks(DesiredResource resource) {
        return !objects.containsKey(resource.id())
                && !unreadKinds.contains(resource.kind().id());
    }

    private LiveState add(List<LiveResource> found) {
        found.forEach(live -> objects.put(live.id(), live));
        return this;
    }

    private void findByName(DesiredResource resource, ClusterView view, Reads reads) {
        if (!objects.containsKey(resource.id())) {
            reads.attempt(() -> view.fresh(resource.kind(), resource.namespace(), resource.name()))
                    .ifPresentOrElse(
                            found -> add(found.stream().toList()),
                            () -> unreadKinds.add(resource.kind().id()));
        }
    }
}
