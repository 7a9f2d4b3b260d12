package org.kubeflow.profiles.soak;

import static org.assertj.core.api.Assertions.assertThat;
import static org.kubeflow.profiles.harness.Eventually.eventually;

import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import org.kubeflow.profiles.harness.Api;
import org.kubeflow.profiles.harness.Kind;
import org.kubeflow.profiles.harness.Profiles;

/** A Profile that nobody meddles with. Its owner changes again and again, and each former one must be out in time. */
final class Bystander {
    static final String NAME = "bystander";

    /** A Lease that has lapsed, a list after an outage and the longest back-off, one after another. */
    private static final Duration LIMIT = Duration.ofSeconds(90);

    private final Api api;
    private final Profiles profiles;
    private final List<Duration> times = new ArrayList<>();

    Bystander(Api api) {
        this.api = api;
        profiles = new Profiles(api);
        profiles.create(NAME, owner(), "{namespace: {name: %s}, deletionPolicy: Retain}", NAME);
    }

    void changeOwner() {
        String former = owner();
        long start = System.nanoTime();
        profiles.setOwner(NAME, owner(times.size() + 1));
        eventually(
                LIMIT,
                () -> assertThat(api.list(Kind.ROLE_BINDING, NAME).toString()).doesNotContain('"' + former + '"'));
        times.add(Duration.ofNanos(System.nanoTime() - start));
    }

    List<Duration> times() {
        return times.stream().sorted().toList();
    }

    private String owner() {
        return owner(times.size());
    }

    private static String owner(int serial) {
        return "bystander" + serial + "@example.test";
    }
}
