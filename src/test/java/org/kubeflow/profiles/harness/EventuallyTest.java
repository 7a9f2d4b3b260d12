package org.kubeflow.profiles.harness;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.kubeflow.profiles.harness.Eventually.eventually;

import io.fabric8.kubernetes.client.KubernetesClientException;
import java.time.Duration;
import java.util.concurrent.atomic.AtomicInteger;
import org.junit.jupiter.api.Test;

class EventuallyTest {
    private final AtomicInteger attempts = new AtomicInteger();

    @Test
    void waitsOutAFailedAssertion() {
        eventually(() -> assertThat(attempts.incrementAndGet()).isEqualTo(3));

        assertThat(attempts).hasValue(3);
    }

    @Test
    void failsWithAnAssertionThatNeverHolds() {
        assertThatThrownBy(() -> eventually(
                        Duration.ofMillis(200), () -> assertThat("never").isEmpty()))
                .hasMessageContaining("never");
    }

    @Test
    void doesNotRetryAnException() {
        assertThatThrownBy(() -> eventually(() -> {
                    attempts.incrementAndGet();
                    throw new KubernetesClientException("refused");
                }))
                .hasMessage("refused");
        assertThat(attempts).hasValue(1);
    }
}
