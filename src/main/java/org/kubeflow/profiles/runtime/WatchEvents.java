package org.kubeflow.profiles.runtime;

import jakarta.inject.Singleton;
import java.util.Collections;
import java.util.HashSet;
import java.util.LinkedHashSet;
import java.util.Set;
import java.util.stream.Stream;
import org.kubeflow.profiles.api.Json;
import org.kubeflow.profiles.api.Kinds;
import org.kubeflow.profiles.api.WellKnown;
import org.kubeflow.profiles.cache.Caches;
import org.kubeflow.profiles.cache.ClassCatalog;
import org.kubeflow.profiles.cache.CopySources;
import org.kubeflow.profiles.cache.GroupCatalog;
import org.kubeflow.profiles.cache.NamespaceWaiters;
import org.kubeflow.profiles.cache.ProfileStore;
import org.kubeflow.profiles.cache.ResourceReader;
import org.kubeflow.profiles.cloud.CloudGrants;
import org.kubeflow.profiles.controller.PendingRevocations;
import org.kubeflow.profiles.controller.ReconcileQueue;
import org.kubeflow.profiles.kube.Transport;
import org.kubeflow.profiles.observability.QueueMetrics;
import org.kubeflow.profiles.plan.LiveResource;
import org.kubeflow.profiles.plan.ProfileSummary;
import org.kubeflow.profiles.preflight.Grants;
import org.kubeflow.profiles.scc.SccProvisioner;

/** Turns watch events into reconciliations. */
@Singleton
record WatchEvents(
        Caches caches,
        ClassCatalog catalog,
        CopySources copySources,
        NamespaceWaiters waiters,
        ProfileStore profiles,
        SccProvisioner sccs,
        ResourceReader reader,
        PendingRevocations revocations,
        ReconcileQueue queue,
        GroupCatalog groups,
        CloudGrants clouds,
        QueueMetrics sdk,
        Transport transport) {

    void connect() {
        caches.onChange(object -> {
            if (object.kind().namespaced()) {
                queue.drifted(holderOf(object));
            } else if (object.kind().is(Kinds.NAMESPACE)) {
                if (object.annotations().containsKey(WellKnown.CONTRIBUTORS)) {
                    suspect(Stream.of(object.label(WellKnown.PROFILE)));
                }
                queue.drifted(object.label(WellKnown.PROFILE));
            } else {
                sccs.askingFor(object.name()).forEach(queue::drifted);
            }
        });
        catalog.onChange(this::onClass);
        groups.onChange(this::onGroups);
        clouds.onChange(queue::now);
        copySources.onChange(queue::everyoneLater);
        waiters.onChange(queue::now);
        profiles.onEvent(this::onProfile);
        // With a deleted Profile the SDK drops the events and the timer of one that has taken its name meanwhile.
        sdk.onForgotten(queue::now);
    }

    private void onClass(String name, boolean mayEndAccess) {
        if (mayEndAccess) {
            suspect(catalog.isLoaded() ? profiles.keys() : Stream.empty());
            queue.soon(profiles.summaries()
                    .filter(profile -> profile.chargedClass().equals(name))
                    .map(ProfileSummary::name)
                    .toList());
        }
        queue.everyoneLater();
    }

    private void onGroups(GroupCatalog.GroupChange change) {
        Set<String> changed = new HashSet<>(change.groups());
        Set<String> names = new HashSet<>(change.users());
        change.users().forEach(user -> {
            changed.addAll(groups.snapshot().groupsOf(user));
            names.add(Grants.subjectOf(user).name());
        });
        Set<String> concerned = new LinkedHashSet<>(profiles.mentioning(names).toList());
        profiles.summaries()
                .filter(profile -> !Collections.disjoint(profile.groups(), changed)
                        || (!change.watched() && profile.hasGroupMembers()))
                .forEach(profile -> concerned.add(profile.name()));
        if (change.watched() || !names.isEmpty()) {
            suspect(concerned.stream());
        }
        queue.soon(concerned);
        if (isAnyNamedByAClass(names)) {
            suspect(profiles.keys());
            queue.everyoneLater();
        }
    }

    /** An Istio policy may have a prefix before a user's name. */
    private boolean isAnyNamedByAClass(Set<String> names) {
        return catalog.all().stream()
                .flatMap(each -> each.spec().resources().stream())
                .flatMap(resource -> Stream.ofNullable(resource.object()))
                .anyMatch(object -> Json.hasText(object, text -> names.stream().anyMatch(text::endsWith)));
    }

    private void suspect(Stream<String> names) {
        if (transport.mayWrite()) {
            names.flatMap(name -> profiles.summary(name).stream()).forEach(revocations::suspect);
        }
    }

    private void onProfile(ProfileSummary profile, boolean removed) {
        if (removed) {
            revocations.forget(profile.name());
            queue.removed(profile);
            return;
        }
        revocations.seen(profile);
        queue.now(profile.name());
    }

    /** A tenant can put any Profile's name on an object, but not on its Namespace. */
    private String holderOf(LiveResource object) {
        return reader.cached(Kinds.NAMESPACE, object.namespace())
                .flatMap(found -> found.stream().findFirst())
                .orElse(object)
                .label(WellKnown.PROFILE);
    }
}
