package org.kubeflow.profiles.runtime;

import io.javaoperatorsdk.operator.Operator;
import io.javaoperatorsdk.operator.OperatorException;
import io.javaoperatorsdk.operator.processing.Controller;
import jakarta.inject.Singleton;
import org.jboss.logging.Logger;
import org.kubeflow.profiles.api.Kinds;
import org.kubeflow.profiles.cache.NamespaceWaiters;
import org.kubeflow.profiles.cache.ProfileStore;
import org.kubeflow.profiles.controller.ProfileReconciler;
import org.kubeflow.profiles.controller.ReconcileQueue;
import org.kubeflow.profiles.kube.Informers;

/**
 * Lists everything again when the watches can no longer be believed. After an outage, their connections may have gone
 * silent, or etcd may have been restored to an earlier revision, and neither shows on a watch.
 */
@Singleton
class Resync {
    private static final Logger LOG = Logger.getLogger(Resync.class);

    private final Informers informers;
    private final NamespaceWaiters waiters;
    private final ProfileStore profiles;
    private final ReconcileQueue queue;
    private final Operator operator;
    private boolean due;

    Resync(
            Informers informers,
            NamespaceWaiters waiters,
            ProfileStore profiles,
            ReconcileQueue queue,
            Operator operator) {
        this.informers = informers;
        this.waiters = waiters;
        this.profiles = profiles;
        this.queue = queue;
        this.operator = operator;
    }

    /** @param reachable whether the last request that polls the server was answered */
    void check(boolean reachable, boolean controllerStarted) {
        due |= !reachable || informers.areSilent();
        if (!due || !reachable) {
            return;
        }
        LOG.info("The API server was out of reach or its watches were silent, so everything is listed again");
        informers.listAgain();
        waiters.watchAgain();
        if (controllerStarted) {
            restartProfileInformer();
        }
        due = false;
    }

    private void restartProfileInformer() {
        var source = ((Controller<?>)
                        operator.getRegisteredController(ProfileReconciler.NAME).orElseThrow())
                .getEventSourceManager()
                .getControllerEventSource();
        source.stop();
        profiles.forgetOrder();
        try {
            source.start();
        } catch (OperatorException e) {
            throw Informers.failureToWatch(Kinds.PROFILE, e);
        }
        queue.startOver();
    }
}
