package org.kubeflow.profiles.permissions;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.kubeflow.profiles.harness.Eventually.eventually;

import com.fasterxml.jackson.databind.JsonNode;
import com.sun.net.httpserver.HttpServer;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.kubeflow.profiles.harness.Api;
import org.kubeflow.profiles.harness.AuditLog;
import org.kubeflow.profiles.harness.ClusterSuite;
import org.kubeflow.profiles.harness.ControlPlane;
import org.kubeflow.profiles.harness.Installation;
import org.kubeflow.profiles.harness.Io;
import org.kubeflow.profiles.harness.Json;
import org.kubeflow.profiles.harness.Kind;
import org.kubeflow.profiles.harness.Loopback;
import org.kubeflow.profiles.harness.Overlay;
import org.kubeflow.profiles.harness.Profiles;
import org.kubeflow.profiles.harness.Result;

/** Preflight on a cluster where a webhook has a say after RBAC, so that no list of rules is complete. */
class WebhookAuthorizerIT extends ClusterSuite {
    private static final String POD_READER = """
            apiVersion: rbac.authorization.k8s.io/v1
            kind: Role
            metadata: {name: %s, namespace: default}
            rules: [{apiGroups: [""], resources: [pods], verbs: [get]}]
            """;
    /** The verbs that the webhook allows each user, on anything. */
    private static final Map<String, List<String>> ALLOWED = Map.of(
            "writer",
            List.of("get", "create"),
            "escalator",
            List.of("get", "create", "escalate"),
            "system:serviceaccount:profile-operator:profile-operator",
            List.of("get", "list", "watch", "create", "update", "patch", "delete", "bind"));

    @BeforeAll
    void addWebhook() {
        var server =
                Io.unchecked(() -> HttpServer.create(new InetSocketAddress(InetAddress.getLoopbackAddress(), 0), 0));
        server.createContext("/", exchange -> {
            try (exchange) {
                JsonNode spec = Json.parse(new String(exchange.getRequestBody().readAllBytes(), UTF_8))
                        .path("spec");
                String user = spec.path("user").asText();
                boolean allowed = ALLOWED.getOrDefault(user, List.of())
                        .contains(spec.at("/resourceAttributes/verb").asText());
                byte[] answer = Json.yaml(
                                "{apiVersion: authorization.k8s.io/v1, kind: SubjectAccessReview, status: {allowed: %s}}",
                                allowed)
                        .toString()
                        .getBytes(UTF_8);
                exchange.getResponseHeaders().set("Content-Type", Api.JSON);
                exchange.sendResponseHeaders(user.equals("unlucky") ? 400 : 200, answer.length);
                exchange.getResponseBody().write(answer);
            }
        });
        server.start();
        cluster.workspace().<AutoCloseable>own(() -> () -> server.stop(0));
        Path config = Io.write(cluster.workspace().file("webhook.yaml"), """
                {apiVersion: v1, kind: Config, current-context: hook,
                 clusters: [{name: hook, cluster: {server: "http://%s:%d"}}],
                 contexts: [{name: hook, context: {cluster: hook}}]}
                """.formatted(
                        Loopback.HOST, server.getAddress().getPort()));
        cluster.controlPlane()
                .restartApiServerWith(
                        "--authorization-mode=Webhook",
                        "--authorization-webhook-version=v1",
                        "--authorization-webhook-config-file=" + config);
    }

    @Test
    void rightsFromTheWebhookCount() {
        assertBothSay(0, "writer", "{apiVersion: v1, kind: ConfigMap, metadata: {name: notes}}");
        assertBothSay(1, "nobody", "{apiVersion: v1, kind: ConfigMap, metadata: {name: more-notes}}");
        assertBothSay(0, "escalator", POD_READER.formatted("escalated"));
    }

    @Test
    void onlyRulesFromRbacCanBeHandedOnAndADryRunConfirmsIt() {
        AuditLog audit = cluster.audit(ControlPlane.ADMIN);

        Result fix = assertBothSay(1, "writer", POD_READER.formatted("handed-on"));

        assertThat(audit.requests()).anyMatch(request -> request.uri().matches(".*/roles\\?.*dryRun=All.*"));
        cluster.apply(fix.out());
        eventually(() -> assertThat(
                        preflight("writer", POD_READER.formatted("handed-on")).exitCode())
                .isZero());
        assertBothSay(0, "writer", POD_READER.formatted("handed-on"));
    }

    @Test
    void aWebhookThatFailsMeansUnknownAndNotDenied() {
        Result result = preflight("unlucky", POD_READER.formatted("unknown"));

        assertThat(result.exitCode()).as(result.toString()).isEqualTo(2);
        assertThat(result.out()).isEmpty();
    }

    @Test
    void theOperatorWorksOnPermissionsThatOnlyTheWebhookGives() {
        Installation installation = Installation.install(cluster, Overlay.DEFAULT);
        api.delete(Kind.CLUSTER_ROLE_BINDING, Installation.NAME);
        installation.newOperator().start();
        var profiles = new Profiles(api);

        profiles.create("hooked", "ada@example.test");

        profiles.awaitReady("hooked");
        cluster.user("ada@example.test").awaitAllowed("create", "configmaps", "hooked");
    }

    private Result assertBothSay(int exitCode, String user, String manifest) {
        Result preflight = preflight(user, manifest);
        Result written = cluster.kubectl().stdin(manifest).run("apply", "--validate=false", "--as", user, "-f", "-");
        assertThat(List.of(preflight, written)).allMatch(result -> result.exitCode() == exitCode);
        return preflight;
    }

    private Result preflight(String user, String manifest) {
        return cluster.cli().stdin(manifest).run("preflight", "--as", user, "-o", "rbac", "-f", "-");
    }
}
