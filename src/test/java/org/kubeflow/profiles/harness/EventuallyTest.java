package org.kubeflow.profiles.harness;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.kubeflow.profiles.harness.Eventually.eventually;

import io.fabric8.kubernetes.client.KubernetesClientException;
import java.time.Duration;
import java.util.concurrent.atomic.AtomicInteger;
import org.junit.jupiter.api.Test;

class EventuallyTest {
    @Test
    void waitsOutARefusal() {
        var attempts = new AtomicInteger();
        eventually(() -> {
            if (attempts.incrementAndGet() < 3) {
                throw new KubernetesClientException("not yet");
            }
        });
        assertThat(attempts).hasValue(3);
    }

    @Test
    void failsWithARefusalThatLasts() {
        assertThatThrownBy(() -> eventually(Duration.ofMillis(200), () -> {
                    throw new KubernetesClientException("never");
                }))
                .hasRootCauseMessage("never");
    }
}
