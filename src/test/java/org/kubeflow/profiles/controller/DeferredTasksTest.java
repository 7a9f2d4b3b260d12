package org.kubeflow.profiles.controller;

import static org.assertj.core.api.Assertions.assertThat;
import static org.kubeflow.profiles.harness.Eventually.eventually;

import java.util.List;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;

class DeferredTasksTest {
    private final AtomicBoolean busy = new AtomicBoolean();
    private final List<Integer> done = new CopyOnWriteArrayList<>();
    private final DeferredTasks deferred = new DeferredTasks(busy::get, 3);

    @Test
    void whenNothingWaitsATaskIsDoneAtOnce() {
        deferred.run(() -> done.add(1));

        assertThat(done).containsExactly(1);
    }

    @Test
    void whatIsPutOffIsBoundedAndIsDoneInOrderAfterwards() {
        busy.set(true);
        IntStream.range(0, 10).forEach(i -> deferred.run(() -> done.add(i)));
        // Three are queued, and a fourth may be in the thread's hands.
        int atOnce = done.size();
        assertThat(atOnce).isBetween(6, 7);
        assertThat(done).doesNotContain(0, 1, 2);

        busy.set(false);

        eventually(() -> assertThat(done).hasSize(10));
        assertThat(done.subList(atOnce, 10)).startsWith(0, 1, 2).isSorted();
    }
}
