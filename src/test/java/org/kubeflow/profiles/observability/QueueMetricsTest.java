package org.kubeflow.profiles.observability;

import static org.assertj.core.api.Assertions.assertThat;

import io.micrometer.core.instrument.simple.SimpleMeterRegistry;
import java.util.Map;
import org.junit.jupiter.api.Test;
import org.kubeflow.profiles.api.Kinds;
import org.kubeflow.profiles.cache.ProfileResource;
import org.kubeflow.profiles.cache.ProfileStore;

class QueueMetricsTest {
    @Test
    void aProfileThatIsDeletedWhileItWaitsLeavesTheQueue() {
        var store = new ProfileStore(null);
        var metrics = new QueueMetrics(new SimpleMeterRegistry(), store);
        var profile = new ProfileResource();
        profile.getMetadata().setName("vision");
        store.put(Kinds.PROFILE.newObject("", "vision"));

        metrics.reconciliationSubmitted(profile, null, Map.of());
        metrics.reconciliationSubmitted(profile, null, Map.of());
        assertThat(metrics.waiting()).isEqualTo(1);

        store.remove("", "vision");

        assertThat(metrics.waiting()).isZero();
    }
}
