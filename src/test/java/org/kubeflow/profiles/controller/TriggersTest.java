package org.kubeflow.profiles.controller;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.ArrayDeque;
import java.util.Deque;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.junit.jupiter.api.Test;
import org.kubeflow.profiles.apply.ProfileResource;
import org.kubeflow.profiles.apply.ProfileStore;
import org.kubeflow.profiles.config.Settings;

class TriggersTest {
    @Test
    void newsOvertakesWorkOnEveryProfile() {
        var store = new ProfileStore();
        for (int i = 0; i < 100; i++) {
            var profile = new ProfileResource();
            profile.getMetadata().setName("p" + i);
            store.put("p" + i, profile);
        }
        var triggers = new Triggers(store, Settings.read(Map.of()));
        Deque<String> queue = new ArrayDeque<>();
        triggers.setEventHandler(
                event -> queue.add(event.getRelatedCustomResourceID().getName()));

        triggers.later(List.of("gone", "gone too"));
        triggers.everyoneLater();
        triggers.disturb("p99");
        assertThat(queue).hasSizeLessThanOrEqualTo(8).endsWith("p99");

        Set<String> visited = new HashSet<>();
        while (!queue.isEmpty()) {
            visited.add(queue.peek());
            triggers.finished(queue.remove());
        }
        assertThat(visited).hasSize(100);
    }
}
