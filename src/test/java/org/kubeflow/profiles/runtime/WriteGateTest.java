package org.kubeflow.profiles.runtime;

import static org.assertj.core.api.Assertions.assertThat;

import org.junit.jupiter.api.Test;

class WriteGateTest {
    private boolean leader = true;
    private final WriteGate gate = new WriteGate(() -> leader);

    @Test
    void workTurnedAwayDuringALapseIsMadeUpOnceAfterIt() {
        leader = false;
        assertThat(gate.admits()).isFalse();
        assertThat(gate.hasReopened()).isFalse();

        leader = true;
        assertThat(gate.admits()).isTrue();
        assertThat(gate.hasReopened()).isTrue();
        assertThat(gate.hasReopened()).isFalse();
    }

    @Test
    void admittedWorkLeavesNothingToMakeUp() {
        assertThat(gate.admits()).isTrue();
        assertThat(gate.hasReopened()).isFalse();
    }
}
