package org.kubeflow.profiles.runtime;

import jakarta.inject.Singleton;
import org.kubeflow.profiles.api.Kinds;
import org.kubeflow.profiles.api.WellKnown;
import org.kubeflow.profiles.cache.Caches;
import org.kubeflow.profiles.cache.ClassCatalog;
import org.kubeflow.profiles.cache.CopySources;
import org.kubeflow.profiles.cache.NamespaceWaiters;
import org.kubeflow.profiles.cache.ProfileStore;
import org.kubeflow.profiles.cache.ResourceReader;
import org.kubeflow.profiles.controller.PendingRevocations;
import org.kubeflow.profiles.controller.ReconcileQueue;
import org.kubeflow.profiles.plan.LiveResource;
import org.kubeflow.profiles.plan.ProfileSummary;
import org.kubeflow.profiles.scc.SccProvisioner;

/** Turns watch events into reconciliations.  */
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
        ReconcileQueue queue) {
    void connect() {
        caches.onChange(object -> {
            if (object.kind().namespaced()) {
                queue.drifted(holderOf(object));
            } else if (object.kind().is(Kinds.NAMESPACE)) {
                queue.drifted(object.label(WellKnown.PROFILE));
            } else {
                sccs.askingFor(object.name()).forEach(queue::drifted);
            }
        });
        catalog.onChange(queue::everyoneLater);
        copySources.onChange(queue::everyoneLater);
        waiters.onChange(queue::now);
        profiles.onEvent(this::onProfile);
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
