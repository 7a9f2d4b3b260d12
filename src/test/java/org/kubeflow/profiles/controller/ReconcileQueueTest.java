package org.kubeflow.profiles.controller;

import static org.assertj.core.api.Assertions.assertThat;

import java.time.Instant;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.junit.jupiter.api.Test;
import org.kubeflow.profiles.api.Kinds;
import org.kubeflow.profiles.cache.ProfileStore;
import org.kubeflow.profiles.config.Settings;

class ReconcileQueueTest {
    @Test
    void aWatchEventOvertakesWorkOnEveryProfile() {
        var store = new ProfileStore(null);
        for (int i = 0; i < 100; i++) {
            store.put(Kinds.PROFILE.newObject("", "p" + i));
        }
        var queue = new ReconcileQueue(store, Settings.read(Map.of()));
        Deque<String> submitted = new ArrayDeque<>();
        queue.setEventHandler(
                event -> submitted.add(event.getRelatedCustomResourceID().getName()));

        queue.later(List.of("gone", "gone too"));
        queue.open(Instant.EPOCH);
        queue.drifted("p99");
        assertThat(submitted).hasSizeLessThanOrEqualTo(8).endsWith("p99");

        Set<String> visited = new HashSet<>();
        while (!submitted.isEmpty()) {
            visited.add(submitted.peek());
            queue.finished(submitted.remove());
        }
        assertThat(visited).hasSize(100);
    }
}
