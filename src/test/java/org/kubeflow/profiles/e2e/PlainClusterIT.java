package org.kubeflow.profiles.e2e;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.kubeflow.profiles.harness.Eventually.eventually;
import static org.kubeflow.profiles.harness.Kind.AUTHORIZATION_POLICY;
import static org.kubeflow.profiles.harness.Kind.NAMESPACE;
import static org.kubeflow.profiles.harness.Kind.ROLE_BINDING;

import java.net.ConnectException;
import java.net.Socket;
import java.util.List;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;
import org.kubeflow.profiles.harness.Addon;
import org.kubeflow.profiles.harness.AuditLog;
import org.kubeflow.profiles.harness.Json;
import org.kubeflow.profiles.harness.Kind;
import org.kubeflow.profiles.harness.Loopback;
import org.kubeflow.profiles.harness.Operator;
import org.kubeflow.profiles.harness.OperatorSuite;

/** The default overlay on Kubernetes with nothing else installed. */
class PlainClusterIT extends OperatorSuite {
    private static final String ADA = "ada@example.test";
    private static final int WORKERS = 8;

    @Test
    void worksWithoutIstioAndNoticesWhenItComes() {
        profiles.create("plain", ADA);
        profiles.create("doomed", ADA);
        profiles.awaitReady("plain");
        profiles.awaitReady("doomed");
        assertThat(profiles.condition("plain", "IstioPolicies").path("reason").asText())
                .isEqualTo("IstioNotInstalled");
        assertThat(api.text(ROLE_BINDING, "plain/namespaceAdmin", "/roleRef/name"))
                .isEqualTo("admin");
        profiles.delete("doomed");

        cluster.add(Addon.ISTIO);
        api.awaitPresent(AUTHORIZATION_POLICY, "plain/ns-owner-access-istio");
        eventually(() -> assertThat(profiles.condition("plain", "IstioPolicies").isMissingNode())
                .isTrue());
        api.awaitGone(NAMESPACE, "doomed");
    }

    @Test
    void inARushAStrangersNamespaceStaysUntouchedAndOneWithConsentIsImported() {
        String version = api.create(NAMESPACE, "rush-0", "{}")
                .at("/metadata/resourceVersion")
                .asText();
        api.create(NAMESPACE, "rush-1", "metadata: {annotations: {profiles.kubeflow.org/import: rush-1}}");
        List<String> names =
                IntStream.range(0, 40).mapToObj(i -> "rush-" + (i + 24) % 40).toList();
        AuditLog audit = installation.audit();

        operator.pause();
        names.forEach(name -> profiles.create(name, ADA));
        operator.resume();

        profiles.awaitReason("rush-0", "NamespaceConflict");
        names.stream().filter(name -> !name.equals("rush-0")).forEach(profiles::awaitReady);
        assertThat(api.text(Kind.PROFILE, "rush-1", "/status/namespaceOrigin")).isEqualTo("imported");
        profiles.delete("rush-0");
        assertThat(api.text(NAMESPACE, "rush-0", "/metadata/resourceVersion")).isEqualTo(version);
        assertThat(api.names(Kind.ROLE_BINDING, "rush-0")).isEmpty();
        assertThat(audit.requests().stream()
                        .filter(request -> request.resource().equals("namespaces") && request.code() == 404))
                .hasSizeLessThan(names.size());
    }

    @Test
    void aRushForNamespacesThatExistIsRefusedAtMostOnceForEachWorker() {
        List<String> names = IntStream.range(0, 40).mapToObj(i -> "taken-" + i).toList();
        names.forEach(name -> api.create(NAMESPACE, name, "{}"));
        AuditLog audit = installation.audit();

        operator.pause();
        names.forEach(name -> profiles.create(name, ADA));
        operator.resume();

        names.forEach(name -> profiles.awaitReason(name, "NamespaceConflict"));
        assertThat(audit.writes())
                .filteredOn(write ->
                        write.resource().equals("namespaces") && write.name().startsWith("taken-"))
                .hasSizeLessThanOrEqualTo(WORKERS);
        names.forEach(profiles::delete);
    }

    @Test
    void aStrangersNamespaceStaysUntouched() {
        String version = api.create(NAMESPACE, "foreign", "metadata: {annotations: {owner: %s}}", ADA)
                .at("/metadata/resourceVersion")
                .asText();
        AuditLog audit = installation.audit();
        profiles.create("foreign", ADA);
        assertThat(profiles.awaitReason("foreign", "NamespaceConflict"))
                .contains("kubectl annotate namespace foreign", profiles.uid("foreign"));
        profiles.delete("foreign");

        assertThat(audit.writes())
                .noneMatch(write ->
                        write.namespace().equals("foreign") || write.resource().equals("namespaces"));
        assertThat(api.text(NAMESPACE, "foreign", "/metadata/resourceVersion")).isEqualTo(version);
    }

    @Test
    void noMetricNamesAProfile() {
        profiles.create("unmistakable", ADA);
        profiles.awaitReady("unmistakable");
        assertThat(operator.get("/q/metrics").body())
                .contains("profile_operator_reconcile_seconds_bucket")
                .doesNotContain("unmistakable");
        assertThat(operator.log())
                .contains("Profile unmistakable: created Namespace unmistakable")
                .doesNotContain("\tat ", "Powered by");
    }

    @Test
    void logsJsonOnRequestAndServesKubeflowsMetricsAddress() {
        int port = Loopback.freePort();
        Operator standby = installation
                .newOperator()
                .set("log.format", "json")
                .args("-metrics-bind-address", "127.0.0.1:" + port)
                .start();
        assertThat(standby.get(port, "/metrics").body()).contains("service_heartbeat");
        standby.stop();
        assertThat(standby.log().lines())
                .isNotEmpty()
                .allMatch(line -> Json.parse(line).has("message"));
    }

    @ParameterizedTest
    @CsvSource({"namespace.template,<user>-che", "max-requests-in-flight,many", "namespace.labels-file,/no/such/file"})
    void aBadSettingStopsStartUpInOneLine(String setting, String value) {
        Operator misconfigured = installation.newOperator().set(setting, value).launch();
        assertThat(misconfigured.awaitExit()).isEqualTo(2);
        assertThat(misconfigured.log().lines().filter(line -> !line.endsWith("is starting")))
                .singleElement()
                .asString()
                .contains(setting, value);
    }

    @Test
    void anUnknownFlagExitsWithTwo() {
        assertThat(installation.newOperator().args("-no-such-flag").launch().awaitExit())
                .isEqualTo(2);
    }

    @Test
    void aNearMissOfASettingStopsStartUpAndAnyOtherUnknownOneIsAWarning() {
        Operator mistyped = installation
                .newOperator()
                .env("PROFILE_OPERATOR_DELETE_POLICY", "Retain")
                .launch();
        assertThat(mistyped.awaitExit()).isEqualTo(2);
        assertThat(mistyped.log().lines())
                .singleElement()
                .asString()
                .contains("PROFILE_OPERATOR_DELETE_POLICY", "PROFILE_OPERATOR_DELETION_POLICY");

        try (Operator standby = installation
                .newOperator()
                .env("PROFILE_OPERATOR_COLOUR", "blue")
                .env("PROFILE_OPERATOR_METRICS_SERVICE_HOST", "10.0.0.9")
                .env("PROFILE_OPERATOR_METRICS_PORT", "tcp://10.0.0.9:8080")
                .start()) {
            assertThat(standby.log())
                    .containsPattern("WARN +PROFILE_OPERATOR_COLOUR is not a setting")
                    .doesNotContain("METRICS");
        }
    }

    @ParameterizedTest
    @ValueSource(strings = {"", "run"})
    void theFlagsOfReleasedKubeflowAndOfItsCharmGetProbesOnTheDefaultPort(String command) {
        try (Operator swapped = installation
                .newOperator()
                .args(command.isEmpty() ? new String[0] : new String[] {command})
                .args("-userid-header", "kubeflow-userid", "-userid-prefix", "", "-workload-identity", "")
                .args("-service-mesh-mode", "istio-sidecar", "-create-waypoint", "false")
                .start()) {
            assertThat(List.of("/healthz", "/readyz"))
                    .allMatch(path -> swapped.get(9876, path).statusCode() == 200);
            assertThatThrownBy(() -> new Socket("127.0.0.2", 9876).close())
                    .as("it binds as its own port does")
                    .isInstanceOf(ConnectException.class);
        }
    }

    @Test
    void ambientModeIsRefusedInOneLine() {
        Operator ambient = installation
                .newOperator()
                .args("-service-mesh-mode", "istio-ambient", "-create-waypoint", "true")
                .launch();

        assertThat(ambient.awaitExit()).isEqualTo(2);
        assertThat(ambient.log().lines()).singleElement().asString().contains("istio-ambient is not supported");
    }
}
