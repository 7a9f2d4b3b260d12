package org.kubeflow.profiles.observability;

import io.micrometer.core.instrument.Gauge;
import io.micrometer.core.instrument.MeterRegistry;
import java.util.List;
import java.util.Map;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicLong;
import org.kubeflow.profiles.api.Reason;

/**
 * The three series of Kubeflow's controller, for its dashboards and alerts. They only rise, but are registered as
 * gauges, since a counter's name would get the suffix {@code _total}.
 */
final class KubeflowMetrics {
    private static final String COMPONENT = "profile_controller";

    private final AtomicLong reconciles = new AtomicLong();
    private final AtomicLong deletions = new AtomicLong();
    private final AtomicLong rejections = new AtomicLong();
    private final AtomicLong failures = new AtomicLong();

    KubeflowMetrics(MeterRegistry registry) {
        Map.of("reconcile", reconciles, "profile deletion", deletions, "reject profile taking over exi", rejections)
                .forEach((kind, count) -> Gauge.builder("request_kf", count::get)
                        .description("Kubeflow's count of requests.")
                        .tags("component", COMPONENT, "kind", kind)
                        .register(registry));
        Gauge.builder("request_kf_failure", failures::get)
                .description("Kubeflow's count of failed requests.")
                .tags("component", COMPONENT, "kind", "error applying objects", "severity", "major")
                .register(registry);
        var clock = registry.config().clock();
        long start = clock.monotonicTime();
        Gauge.builder("service_heartbeat", () -> 1 + TimeUnit.NANOSECONDS.toSeconds(clock.monotonicTime() - start) / 10)
                .description("Rises by one every ten seconds.")
                .tags("component", COMPONENT, "severity", "critical")
                .register(registry);
    }

    void reconciled(List<Reason> problems) {
        if (problems.contains(Reason.NAMESPACE_CONFLICT)) {
            rejections.incrementAndGet();
        } else if (problems.contains(Reason.APPLY_FAILED) || problems.contains(Reason.MISSING_PERMISSIONS)) {
            failures.incrementAndGet();
        } else {
            reconciles.incrementAndGet();
        }
    }

    void profileDeleted() {
        deletions.incrementAndGet();
    }
}
