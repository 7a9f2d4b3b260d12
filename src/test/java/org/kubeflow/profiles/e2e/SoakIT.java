package org.kubeflow.profiles.e2e;

import static org.assertj.core.api.Assertions.assertThat;

import org.junit.jupiter.api.Test;
import org.kubeflow.profiles.soak.Soak;

/** The shortest soak. {@code make soak} runs a long one, and judges time and memory too. */
class SoakIT {
    @Test
    void keepsItsPromisesThroughOneFaultOfEachKind() {
        Soak.Outcome outcome = Soak.run("SoakIT", 1, Soak.SHORTEST);

        assertThat(outcome.faults()).hasSize(Soak.SHORTEST);
        assertThat(outcome.objects()).isPositive();
    }
}
