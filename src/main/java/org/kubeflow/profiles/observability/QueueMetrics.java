package org.kubeflow.profiles.observability;

import io.fabric8.kubernetes.api.model.HasMetadata;
import io.javaoperatorsdk.operator.api.monitoring.Metrics;
import io.javaoperatorsdk.operator.api.reconciler.RetryInfo;
import io.javaoperatorsdk.operator.processing.event.ResourceID;
import io.micrometer.core.instrument.MeterRegistry;
import io.micrometer.core.instrument.Timer;
import jakarta.inject.Singleton;
import java.time.Duration;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.Consumer;
import java.util.stream.Stream;
import org.kubeflow.profiles.cache.ProfileStore;

/** Measures the SDK's queue and workers. It replaces the SDK's own metrics, which keep state for each Profile. */
@Singleton
public class QueueMetrics implements Metrics {
    private final ProfileStore profiles;

    /** By name, since the SDK reports no end for a reconciliation that it drops, and a count would never come down. */
    private final Set<String> waiting = ConcurrentHashMap.newKeySet();

    private final Timer reconciliations;
    private volatile Consumer<String> onForgotten = name -> {};

    public QueueMetrics(MeterRegistry registry, ProfileStore profiles) {
        this.profiles = profiles;
        reconciliations = Timer.builder("profile_operator.reconcile")
                .description("The time of one reconciliation of one Profile.")
                .serviceLevelObjectives(Stream.of(1, 5, 25, 100, 250, 1000, 5000, 30_000)
                        .map(Duration::ofMillis)
                        .toArray(Duration[]::new))
                .register(registry);
    }

    /** To be told of each name whose state the SDK has dropped. It tells nobody but its metrics. */
    public void onForgotten(Consumer<String> listener) {
        onForgotten = listener;
    }

    @Override
    public void cleanupDone(ResourceID id, Map<String, Object> metadata) {
        onForgotten.accept(id.getName());
    }

    public int waiting() {
        waiting.removeIf(name -> profiles.summary(name).isEmpty());
        return waiting.size();
    }

    @Override
    public void reconciliationSubmitted(HasMetadata resource, RetryInfo retry, Map<String, Object> metadata) {
        waiting.add(resource.getMetadata().getName());
    }

    @Override
    public void reconciliationStarted(HasMetadata resource, Map<String, Object> metadata) {
        waiting.remove(resource.getMetadata().getName());
    }

    @Override
    public <T> T timeControllerExecution(ControllerExecution<T> execution) throws Exception {
        return reconciliations.recordCallable(execution::execute);
    }
}
