package org.kubeflow.profiles.e2e;

import static org.assertj.core.api.Assertions.assertThat;
import static org.kubeflow.profiles.harness.Eventually.eventually;

import java.nio.file.Path;
import java.time.Duration;
import java.time.Instant;
import java.time.ZoneOffset;
import java.time.format.DateTimeFormatter;
import java.util.UUID;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;
import org.kubeflow.profiles.harness.Eventually;
import org.kubeflow.profiles.harness.Io;
import org.kubeflow.profiles.harness.Kind;
import org.kubeflow.profiles.harness.Kubeconfig;
import org.kubeflow.profiles.harness.LoadBalancer;
import org.kubeflow.profiles.harness.Loopback;
import org.kubeflow.profiles.harness.Operator;
import org.kubeflow.profiles.harness.Profiles;
import org.kubeflow.profiles.harness.Result;
import org.kubeflow.profiles.harness.TunnelProxy;

/** Failures of the cluster that no watch reports. */
class QuietFailuresIT extends NamespaceSuite {
    private static final Duration LIMIT = Duration.ofMinutes(3);

    private LoadBalancer balancer;

    @Override
    protected void startOperator() {
        balancer = cluster.workspace().own(() -> new LoadBalancer(cluster.admin()));
        operator.as(balancer.before(installation.kubeconfig())).start();
    }

    @Test
    void anOwnerChangeIsSeenThoughOpenConnectionsHaveGoneSilent() {
        provision("silenced");

        balancer.failOver();
        profiles.setOwner("silenced", BOB);

        eventually(LIMIT, () -> assertThat(hasAccess(ADA, "silenced")).isFalse());
        assertDriftIsRepaired("silenced");
    }

    @ParameterizedTest
    @ValueSource(booleans = {false, true})
    void editsAreFollowedAfterARestoreOfEtcd(boolean revisionHasPassed) {
        String name = "restored-" + revisionHasPassed;
        provision(name);
        cluster.controlPlane().backUpEtcd();
        advanceRevision(100);
        profiles.setOwner(name, "kim@example.test");
        eventually(LIMIT, () -> assertThat(Profiles.isReady(profiles.get(name))).isTrue());

        if (revisionHasPassed) {
            operator.pause();
        }
        cluster.controlPlane().restoreEtcd();
        profiles.setOwner(name, BOB);
        if (revisionHasPassed) {
            advanceRevision(400);
            operator.resume();
        }

        eventually(LIMIT, () -> assertThat(hasAccess(BOB, name)).isTrue());
        assertNoAccess(ADA, name);
        assertDriftIsRepaired(name);
    }

    /** Its holder's clock is an hour behind while it renews, or an hour ahead when it has stopped. */
    @Test
    void aLeaseRunsOutByOurOwnClock() {
        String lease = installation.namespace() + "/kubeflow-profile-controller";
        String renewal = "spec: {holderIdentity: skewed, leaseDurationSeconds: 5, renewTime: '%s'}";
        DateTimeFormatter micros =
                DateTimeFormatter.ofPattern("uuuu-MM-dd'T'HH:mm:ss.SSSSSS'Z'").withZone(ZoneOffset.UTC);
        operator.stop();
        api.patch(Kind.LEASE, lease, renewal, micros.format(Instant.now().minusSeconds(3600)));
        operator.launch();

        Eventually.consistently(Duration.ofSeconds(12), () -> {
            assertThat(api.text(Kind.LEASE, lease, "/spec/holderIdentity")).isEqualTo("skewed");
            api.patch(
                    Kind.LEASE,
                    lease,
                    "spec: {renewTime: '%s'}",
                    micros.format(Instant.now().minusSeconds(3600)));
        });
        api.patch(Kind.LEASE, lease, renewal, micros.format(Instant.now().plusSeconds(3600)));

        provision("after-skew");
    }

    /** The proxy is a port on which nothing listens. */
    @ParameterizedTest
    @ValueSource(strings = {"*", "*.example.test, 127.0.0.1", "10.0.0.0/8, 127.0.0.0/8,"})
    void commandsTakeTheProxyExceptionsThatGoTakes(String noProxy) {
        Result result = cluster.cli()
                .env("HTTPS_PROXY", "http://" + Loopback.HOST + ":" + Loopback.freePort())
                .env("NO_PROXY", noProxy)
                .run("access", "nobody");

        assertThat(result.orThrow()).contains("holds nothing");
    }

    /** Nothing listens at the server's own address, so only what goes through the proxy arrives. */
    @Test
    void theOperatorWatchesThroughAProxy() {
        operator.stop();
        TunnelProxy proxy = cluster.workspace().own(() -> new TunnelProxy(cluster, false));
        Kubeconfig direct = installation.kubeconfig();
        Path file = direct.file();
        Io.write(
                file,
                Io.read(file)
                        .replace(
                                direct.server() + '"',
                                "https://%1$s:%2$d\", proxy-url: \"http://%1$s:%3$d\""
                                        .formatted(Loopback.HOST, Loopback.freePort(), proxy.port())));

        try (Operator behindProxy =
                installation.newOperator().args("--kubeconfig=" + file).start()) {
            provision("proxied");
            profiles.setOwner("proxied", BOB);

            awaitNoAccess(ADA, "proxied");
            assertDriftIsRepaired("proxied");
            assertThat(behindProxy.log()).doesNotContain("WARN");
        } finally {
            operator.start();
        }
    }

    private void advanceRevision(int by) {
        for (int i = 0; i < by; i++) {
            api.patch(Kind.NAMESPACE, "default", "metadata: {annotations: {count: '%s'}}", UUID.randomUUID());
        }
    }

    private void assertDriftIsRepaired(String name) {
        api.delete(Kind.ROLE_BINDING, name + "/default-viewer");
        eventually(
                LIMIT,
                () -> assertThat(api.exists(Kind.ROLE_BINDING, name + "/default-viewer"))
                        .isTrue());
    }

    private void provision(String name) {
        profiles.create(name, ADA);
        profiles.awaitReady(name);
    }
}
