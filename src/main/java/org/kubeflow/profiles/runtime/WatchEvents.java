package org.kubeflow.profiles.runtime;

import jakarta.inject.Singleton;
import org.kubeflow.profiles.api.Kinds;
import org.kubeflow.profiles.api.WellKnown;
import org.kubeflow.profiles.cache.Caches;
import org.kubeflow.profiles.cache.ClassCatalog;
import org.kubeflow.profiles.cache.CopySources;
import org.kubeflow.profiles.cache.NamespaceWaiters;
import org.kubeflow.profiles.cache.ProfileStore;
import org.kubeflow.profiles.controller.ReconcileQueue;
import org.kubeflow.profiles.scc.SccProvisioner;

/** Turns watch events into reconciliations. Those of the Profiles themselves come through the SDK. */
@Singleton
record WatchEvents(
        Caches caches,
        ClassCatalog catalog,
        CopySources copySources,
        NamespaceWaiters waiters,
        ProfileStore profiles,
        SccProvisioner sccs,
        ReconcileQueue queue) {
    void connect() {
        caches.onChange(object -> {
            if (object.kind().namespaced() || object.kind().is(Kinds.NAMESPACE)) {
                queue.drifted(object.label(WellKnown.PROFILE));
            } else {
                sccs.askingFor(object.name()).forEach(queue::drifted);
            }
        });
        catalog.onChange(queue::everyoneLater);
        copySources.onChange(queue::everyoneLater);
        waiters.onChange(queue::now);
        profiles.onLateEvent(queue::now);
    }
}
