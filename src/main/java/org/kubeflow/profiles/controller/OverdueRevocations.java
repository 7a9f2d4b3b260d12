package org.kubeflow.profiles.controller;

import io.fabric8.kubernetes.client.utils.Utils;
import jakarta.inject.Singleton;
import java.time.Clock;
import java.time.Duration;
import java.time.Instant;
import java.util.HashMap;
import java.util.Map;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import org.jboss.logging.Logger;
import org.kubeflow.profiles.api.ApiException;
import org.kubeflow.profiles.apply.StaleReadException;
import org.kubeflow.profiles.cache.ProfileStore;
import org.kubeflow.profiles.kube.Transport;
import org.kubeflow.profiles.plan.ProfileSummary;

/**
 * Takes access away for an edited or deleted Profile whose reconciliation is overdue, because the workers hang on
 * something slow. It executes only the first step of the plan, on threads of its own, and leaves the status to the worker.
 */
@Singleton
public class OverdueRevocations {
    private static final Logger LOG = Logger.getLogger(OverdueRevocations.class);
    private static final Duration PATIENCE = Duration.ofSeconds(1);
    private static final int THREADS = 2;

    private final ProfileStore store;
    private final Transport transport;
    private final Reconciliation reconciliation;
    private final Reporter reporter;
    private final Clock clock;
    private final ExecutorService executor = Executors.newFixedThreadPool(THREADS, Utils.daemonThreadFactory(this));
    /** When each waiting edit is overdue. */
    private Map<Edit, Instant> deadlines = Map.of();

    private record Edit(String profile, long generation) {}

    OverdueRevocations(
            ProfileStore store, Transport transport, Reconciliation reconciliation, Reporter reporter, Clock clock) {
        this.store = store;
        this.transport = transport;
        this.reconciliation = reconciliation;
        this.reporter = reporter;
        this.clock = clock;
    }

    public void startDue() {
        Instant now = clock.instant();
        Map<Edit, Instant> waiting = new HashMap<>();
        store.summaries()
                .filter(OverdueRevocations::isWaiting)
                .map(summary -> new Edit(summary.name(), summary.generation()))
                .forEach(edit -> waiting.put(edit, deadlines.getOrDefault(edit, now.plus(PATIENCE))));
        waiting.replaceAll((edit, deadline) -> {
            if (now.isBefore(deadline) || !transport.mayWrite()) {
                return deadline;
            }
            executor.execute(() -> Transport.beyondTheBound(() -> revoke(edit.profile())));
            return Instant.MAX;
        });
        deadlines = waiting;
    }

    private static boolean isWaiting(ProfileSummary profile) {
        return !profile.settled() && !profile.namespaceUid().isEmpty();
    }

    private void revoke(String name) {
        try {
            store.summary(name)
                    .filter(OverdueRevocations::isWaiting)
                    .flatMap(summary -> store.latest(name))
                    .flatMap(reconciliation::revokeOnly)
                    .ifPresent(reporter::reportRevocation);
        } catch (ApiException | StaleReadException e) {
            LOG.debugf("Profile %s: its worker is left to take access away. %s", name, e.getMessage());
        }
    }
}
