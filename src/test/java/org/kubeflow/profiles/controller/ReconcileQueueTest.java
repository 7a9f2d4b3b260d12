package org.kubeflow.profiles.controller;

import static org.assertj.core.api.Assertions.assertThat;

import java.time.Instant;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Deque;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.kubeflow.profiles.api.Kinds;
import org.kubeflow.profiles.cache.ProfileStore;
import org.kubeflow.profiles.config.Settings;
import org.kubeflow.profiles.harness.Json;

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

    @Test
    void onlyWhatMayLoseAccessIsLetInWhileTheCachesFill() {
        var store = new ProfileStore(null);
        Stream.of("steady", "grouped")
                .forEach(name -> store.put(
                        Json.yaml("{metadata: {name: %s, generation: 1}, status: {observedGeneration: 1}}", name)));
        var queue = new ReconcileQueue(store, Settings.read(Map.of()));
        List<String> submitted = new ArrayList<>();
        queue.setEventHandler(
                event -> submitted.add(event.getRelatedCustomResourceID().getName()));
        queue.holdBacklog(true);

        queue.soon(List.of("grouped"));
        queue.open(Instant.EPOCH);

        assertThat(submitted).containsExactly("grouped");
    }

    @Test
    void atTheStartNoRevocationWaitsBehindTheNewProfiles() {
        var store = new ProfileStore(null);
        IntStream.range(0, 100).forEach(i -> store.put(Json.yaml("metadata: {name: new-%d, generation: 1}", i)));
        Map.of(
                        "edited",
                        "observedGeneration: 1",
                        "expired",
                        "observedGeneration: 2, expiresAt: '1970-01-01T00:00:00Z'",
                        "grouped",
                        "observedGeneration: 2")
                .forEach((name, status) -> store.put(Json.yaml(
                        "{metadata: {name: %s, generation: 2}, status: {namespaceUID: x, %s}}", name, status)));
        var queue = new ReconcileQueue(store, Settings.read(Map.of()));
        List<String> submitted = new ArrayList<>();
        queue.setEventHandler(
                event -> submitted.add(event.getRelatedCustomResourceID().getName()));
        queue.holdBacklog(true);

        queue.open(Instant.EPOCH);
        queue.soon(List.of("grouped"));
        queue.finished(submitted.get(2));

        assertThat(submitted)
                .hasSizeLessThan(10)
                .startsWith("expired", "edited")
                .endsWith("grouped");
    }
}
