package org.kubeflow.profiles.cache;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.ArrayList;
import java.util.List;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.kubeflow.profiles.api.Json;

class ProfileStoreTest {
    private final ProfileStore store = new ProfileStore();
    private final List<String> told = new ArrayList<>();

    @BeforeEach
    void holdOneProfile() {
        store.onLateEvent(told::add);
        watch(1);
        told.clear();
    }

    @Test
    void ourOwnWriteRaisesNoEventBeforeOrAfterItsAnswer() {
        write(2, () -> watch(2));
        write(3, () -> {});
        watch(3);

        assertThat(told).isEmpty();
    }

    @Test
    void anEditRaisesAnEventDuringAWriteAndAfterIt() {
        write(2, () -> {
            watch(2);
            watch(3);
        });
        assertThat(told).hasSize(1);
        assertThat(store.latest("vision").orElseThrow().resourceVersion()).isEqualTo("3");

        watch(4);
        assertThat(told).hasSize(2);
    }

    /** As the informer does it: there is an event unless the store hands the same version back. */
    private void watch(int version) {
        ProfileResource before = store.put("vision", profile(version));
        if (before == null || !before.getMetadata().getResourceVersion().equals(String.valueOf(version))) {
            told.add("vision");
        }
    }

    private void write(int version, Runnable meanwhile) {
        store.write("vision", () -> {
            meanwhile.run();
            return Json.tree(profile(version));
        });
    }

    private static ProfileResource profile(int version) {
        var profile = new ProfileResource();
        profile.getMetadata().setName("vision");
        profile.getMetadata().setResourceVersion(String.valueOf(version));
        return profile;
    }
}
