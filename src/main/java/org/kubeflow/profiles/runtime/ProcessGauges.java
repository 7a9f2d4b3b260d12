package org.kubeflow.profiles.runtime;

import io.micrometer.core.instrument.Gauge;
import io.micrometer.core.instrument.MeterRegistry;
import jakarta.inject.Singleton;
import org.kubeflow.profiles.controller.PendingRevocations;
import org.kubeflow.profiles.controller.ReconcileQueue;
import org.kubeflow.profiles.observability.QueueMetrics;

/** The gauges that are read off the running parts at each scrape. */
@Singleton
class ProcessGauges {
    private final MeterRegistry registry;
    private final Supervisor supervisor;
    private final ReconcileQueue queue;
    private final QueueMetrics queueMetrics;
    private final PendingRevocations revocations;

    ProcessGauges(
            MeterRegistry registry,
            Supervisor supervisor,
            ReconcileQueue queue,
            QueueMetrics queueMetrics,
            PendingRevocations revocations) {
        this.registry = registry;
        this.supervisor = supervisor;
        this.queue = queue;
        this.queueMetrics = queueMetrics;
        this.revocations = revocations;
    }

    void register(String version) {
        Gauge.builder("profile_operator.build.info", () -> 1)
                .description("The running version.")
                .tag("version", version)
                .register(registry);
        Gauge.builder("profile_operator.leader", () -> supervisor.isOnlyWriter() ? 1 : 0)
                .description("1 on the replica that may write.")
                .register(registry);
        Gauge.builder(
                        "profile_operator.revocation.pending.seconds",
                        () -> supervisor.isOnlyWriter() ? revocations.longest().toSeconds() : 0)
                .description("The age of the oldest edit that is not reconciled, or revocation that has failed.")
                .register(registry);
        Gauge.builder("profile_operator.queue.depth", () -> queueMetrics.waiting() + queue.backlogSize())
                .description("Profiles waiting for a reconciliation.")
                .register(registry);
    }
}
