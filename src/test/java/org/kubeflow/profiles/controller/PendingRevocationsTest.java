package org.kubeflow.profiles.controller;

import static org.assertj.core.api.Assertions.assertThat;

import java.time.Duration;
import java.time.Instant;
import java.time.InstantSource;
import java.time.ZoneOffset;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.kubeflow.profiles.plan.ProfileSummary;

class PendingRevocationsTest {
    private static final Duration PATIENCE = Duration.ofSeconds(1);

    private Instant now = Instant.EPOCH;
    private final PendingRevocations pending =
            new PendingRevocations(((InstantSource) () -> now).withZone(ZoneOffset.UTC));

    @Test
    void eachEditIsOverdueOnceAndTheAgeIsThatOfTheFirst() {
        pending.seen(profile(2, false));
        assertThat(pending.takeOverdue(PATIENCE)).isEmpty();

        now = now.plusSeconds(5);
        assertThat(pending.takeOverdue(PATIENCE)).containsExactly("vision");
        pending.seen(profile(2, false));
        assertThat(pending.takeOverdue(PATIENCE)).isEmpty();
        pending.seen(profile(3, false));
        assertThat(pending.takeOverdue(PATIENCE)).containsExactly("vision");
        assertThat(pending.longest()).hasSeconds(5);

        pending.seen(profile(3, true));
        assertThat(pending.longest()).isZero();
    }

    @Test
    void aRevocationThatFailsStaysPendingUntilItSucceeds() {
        var cluster = new InMemoryCluster("").set("Profile vision", "spec: {owner: {kind: User, name: ada}}");
        cluster.reconcile("vision");
        cluster.set("Profile vision", "spec: {owner: {name: bob}}")
                .refuse(".* RoleBinding .*")
                .reconcile("vision");
        pending.reconciled(cluster.lastResult);

        now = now.plusSeconds(300);
        pending.seen(profile(2, true));
        assertThat(pending.longest()).hasSeconds(300);

        cluster.refuse("(patch|create) RoleBinding .*").reconcile("vision");
        pending.reconciled(cluster.lastResult);
        assertThat(pending.longest()).isZero();
    }

    private static ProfileSummary profile(long generation, boolean settled) {
        return new ProfileSummary(
                "vision",
                "uid",
                "vision",
                "namespace-uid",
                "",
                List.of(),
                generation,
                false,
                settled,
                "",
                settled,
                false,
                false,
                false,
                false,
                List.of(),
                List.of());
    }
}
