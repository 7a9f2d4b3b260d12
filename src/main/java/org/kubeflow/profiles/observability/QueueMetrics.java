package org.kubeflow.profiles.observability;

import io.fabric8.kubernetes.api.model.HasMetadata;
import io.javaoperatorsdk.operator.api.monitoring.Metrics;
import io.javaoperatorsdk.operator.api.reconciler.RetryInfo;
import io.micrometer.core.instrument.MeterRegistry;
import io.micrometer.core.instrument.Timer;
import jakarta.inject.Singleton;
import java.time.Duration;
import java.util.Map;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.stream.Stream;

/** Measures the SDK's queue and workers. It replaces the SDK's own metrics, which keep state for each Profile. */
@Singleton
public class QueueMetrics implements Metrics {
    private final AtomicInteger waiting = new AtomicInteger();
    private final Timer passes;

    public QueueMetrics(MeterRegistry registry) {
        passes = Timer.builder("profile_operator.reconcile")
                .description("The time of one pass over one Profile.")
                .serviceLevelObjectives(Stream.of(1, 5, 25, 100, 250, 1000, 5000, 30_000)
                        .map(Duration::ofMillis)
                        .toArray(Duration[]::new))
                .register(registry);
    }

    public int waiting() {
        return Math.max(0, waiting.get());
    }

    @Override
    public void reconciliationSubmitted(HasMetadata resource, RetryInfo retry, Map<String, Object> metadata) {
        waiting.incrementAndGet();
    }

    @Override
    public void reconciliationStarted(HasMetadata resource, Map<String, Object> metadata) {
        waiting.decrementAndGet();
    }

    @Override
    public <T> T timeControllerExecution(ControllerExecution<T> execution) throws Exception {
        return passes.recordCallable(execution::execute);
    }
}
