package org.kubeflow.profiles.e2e;

import static org.assertj.core.api.Assertions.assertThat;
import static org.kubeflow.profiles.harness.Eventually.eventually;

import java.util.List;
import java.util.Map;
import java.util.function.Consumer;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.kubeflow.profiles.harness.ClusterSuite;
import org.kubeflow.profiles.harness.Installation;
import org.kubeflow.profiles.harness.Kind;
import org.kubeflow.profiles.harness.Operator;
import org.kubeflow.profiles.harness.Overlay;
import org.kubeflow.profiles.harness.ProfileClasses;
import org.kubeflow.profiles.harness.Profiles;
import org.kubeflow.profiles.soak.Replicas;

class ReplicasIT extends ClusterSuite {
    private static final String ADA = "ada@example.test";

    private Replicas replicas;
    private Profiles profiles;
    private Operator leader;
    private Operator standby;

    @BeforeAll
    void install() {
        replicas = new Replicas(cluster, Installation.install(cluster, Overlay.DEFAULT));
        profiles = new Profiles(api);
    }

    @BeforeEach
    void startBoth() {
        replicas.start();
        leader = replicas.leader();
        standby = replicas.standby();
    }

    @Test
    void standbyIsReadyAndWritesNothing() {
        int byLeader = replicas.writesBy(leader);
        int byStandby = replicas.writesBy(standby);

        provision("single");
        api.delete(Kind.ROLE_BINDING, "single/namespaceAdmin");
        api.awaitPresent(Kind.ROLE_BINDING, "single/namespaceAdmin");

        assertThat(standby.get("/q/health/ready").statusCode()).isEqualTo(200);
        assertThat(replicas.writesBy(standby)).isEqualTo(byStandby);
        assertThat(replicas.writesBy(leader)).isGreaterThan(byLeader);
    }

    @Test
    void leaderGivesUpTheLeaseOnSigterm() {
        leader.stop();

        assertThat(replicas.holder()).isIn("", standby.name());
        provision("after-sigterm");
        assertThat(replicas.holder()).isEqualTo(standby.name());
    }

    @Test
    void standbyFinishesTheWorkOfAKilledLeader() {
        provision("inherited");
        leader.kill();
        profiles.setOwner("inherited", "kim@example.test");

        profiles.awaitReady("inherited");
        assertThat(replicas.holder()).isEqualTo(standby.name());
        cluster.user(ADA).assertDenied("get", "secrets", "inherited");
    }

    @Test
    void leaderPausedPastItsLeaseStopsWritingAndCanLeadAgain() {
        provision("paused");
        // Its Event follows the status, and must not be under way.
        eventually(() -> assertThat(profiles.events("paused")).isNotEmpty());
        leader.pause();
        // Watch events that wait in the paused leader's sockets, and that it would act on at once.
        api.delete(Kind.ROLE_BINDING, "paused/default-viewer");
        profiles.setOwner("paused", "kim@example.test");
        profiles.awaitReady("paused");
        int writes = replicas.writesBy(leader);

        leader.resume();
        provision("after-pause");
        eventually(() -> assertThat(leader.log()).contains("has stopped writing"));
        assertThat(replicas.writesBy(leader)).isEqualTo(writes);
        assertThat(replicas.holder()).isEqualTo(standby.name());

        standby.stop();
        provision("second-term");
        assertThat(replicas.holder()).isEqualTo(leader.name());
    }

    @Test
    void aChangeOfLeaderInARushGrantsNoMoreThanTheBudget() {
        new ProfileClasses(api).create("ten", "budget: {hard: {pods: '10'}}");
        List<String> names = IntStream.range(0, 12).mapToObj(i -> "rush-" + i).toList();
        Consumer<String> create =
                name -> profiles.create(name, ADA, "{className: ten, resourceQuotaSpec: {hard: {pods: '3'}}}");

        names.subList(0, 2).forEach(create);
        api.awaitPresent(Kind.NAMESPACE, names.get(0));
        leader.kill();
        names.subList(2, 12).forEach(create);

        eventually(() -> assertThat(names.stream()
                        .collect(Collectors.groupingBy(
                                name -> profiles.condition(name, "Ready")
                                        .path("reason")
                                        .asText(),
                                Collectors.counting())))
                .isEqualTo(Map.of("Provisioned", 3L, "BudgetExceeded", 9L)));
        assertThat(api.names(Kind.NAMESPACE, "")).filteredOn(names::contains).hasSize(3);
    }

    private void provision(String name) {
        profiles.create(name, ADA);
        profiles.awaitReady(name);
    }
}
