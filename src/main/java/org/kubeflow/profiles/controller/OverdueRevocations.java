package org.kubeflow.profiles.controller;

import jakarta.inject.Singleton;
import java.time.Duration;
import java.util.concurrent.Executor;
import org.jboss.logging.Logger;
import org.kubeflow.profiles.api.ApiException;
import org.kubeflow.profiles.apply.StaleReadException;
import org.kubeflow.profiles.cache.ProfileStore;
import org.kubeflow.profiles.config.Settings;
import org.kubeflow.profiles.kube.ThreadPools;
import org.kubeflow.profiles.kube.Transport;
import org.kubeflow.profiles.plan.ProfileSummary;

/**
 * Takes access away for a Profile whose reconciliation is overdue, because the workers hang on
 * something slow. It executes only the first step of the plan, on threads of its own, and leaves the status to the worker.
 */
@Singleton
public class OverdueRevocations {
    private static final Logger LOG = Logger.getLogger(OverdueRevocations.class);
    private static final Duration PATIENCE = Duration.ofSeconds(1);

    private final ProfileStore store;
    private final PendingRevocations pending;
    private final Transport transport;
    private final Reconciliation reconciliation;
    private final Reporter reporter;
    private final ReconcileQueue queue;
    private final Executor executor;

    OverdueRevocations(
            ProfileStore store,
            PendingRevocations pending,
            Transport transport,
            Reconciliation reconciliation,
            Reporter reporter,
            ReconcileQueue queue,
            Settings settings) {
        this.store = store;
        this.pending = pending;
        this.transport = transport;
        this.reconciliation = reconciliation;
        this.reporter = reporter;
        this.queue = queue;
        // Half of them may hang on the same bindings as the workers.
        int threads = 2 * settings.maxRequestsInFlight();
        executor = ThreadPools.endingWhenIdle(this, threads, Duration.ofSeconds(1), Integer.MAX_VALUE);
    }

    public void expectExpiries() {
        store.summaries().forEach(pending::expect);
    }

    public void startDue() {
        if (transport.mayWrite()) {
            pending.takeOverdue(PATIENCE)
                    .forEach(name -> executor.execute(() -> Transport.beyondTheBound(() -> revoke(name))));
        }
    }

    private void revoke(String name) {
        try {
            store.latest(name).ifPresent(profile -> reconciliation.revokeOnly(profile, result -> report(name, result)));
            store.summary(name).filter(ProfileSummary::settled).ifPresent(settled -> pending.cleared(name));
        } catch (ApiException | StaleReadException e) {
            LOG.debugf("Profile %s: access is still to be taken away. %s", name, e.getMessage());
            pending.waitAgain(name);
        }
    }

    private void report(String name, ReconcileResult result) {
        reporter.reportRevocation(result);
        // The worker may have finished meanwhile, and our own writes raise no event.
        if (!result.execution().changes().isEmpty()) {
            queue.now(name);
        }
        if (result.failedToRevoke()) {
            pending.waitAgain(name);
        }
    }
}
