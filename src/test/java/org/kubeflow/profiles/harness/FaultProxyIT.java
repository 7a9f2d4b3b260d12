package org.kubeflow.profiles.harness;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.kubeflow.profiles.harness.Eventually.eventually;
import static org.kubeflow.profiles.harness.Kind.CONFIG_MAP;
import static org.kubeflow.profiles.harness.Kind.NAMESPACE;

import com.fasterxml.jackson.databind.JsonNode;
import io.fabric8.kubernetes.client.KubernetesClient;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.stream.Stream;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;

class FaultProxyIT extends ClusterSuite {
    private static final Kind PROJECT_REQUEST = Kind.of("project.openshift.io/v1", "ProjectRequest");

    private FaultProxy proxy;
    private KubernetesClient client;
    private Api proxied;

    @BeforeEach
    void startProxy() {
        proxy = cluster.newProxy();
        client = cluster.client(cluster.admin().through(proxy));
        proxied = new Api(client);
    }

    @AfterEach
    void stopProxy() {
        proxy.close();
    }

    @Test
    void aRefusedWriteNeverReachesTheServer() {
        Fault fault = proxy.fail(call -> call.isWrite() && call.isFor(CONFIG_MAP), 409, 1);
        assertThatThrownBy(() -> proxied.create(CONFIG_MAP, "default/refused", "{}"))
                .hasMessageContaining("Conflict");
        assertThat(proxied.exists(CONFIG_MAP, "default/refused")).isFalse();

        proxied.create(CONFIG_MAP, "default/refused", "{}");
        assertThat(fault.hits()).isOne();
    }

    @Test
    void throttlingSaysWhenToRetry() {
        proxy.throttle(call -> true, 3, 1);
        var response = proxied.send("GET", "/version", Api.JSON, null);
        assertThat(response.code()).isEqualTo(429);
        assertThat(response.header("Retry-After")).isEqualTo("3");
    }

    @Test
    void aWriteWithALostReplyIsCarriedOut() {
        proxy.loseReply(Call::isWrite, 1);
        assertThatThrownBy(() -> proxied.create(CONFIG_MAP, "default/lost", "{}"))
                .hasMessageContaining("closed");
        assertThat(api.exists(CONFIG_MAP, "default/lost")).isTrue();
        proxy.takeMostInFlight();
        eventually(() -> assertThat(proxy.takeMostInFlight()).isZero());
    }

    @Test
    void callsInFlightAreCounted() {
        proxy.delay(call -> true, Duration.ofSeconds(2), FaultProxy.ALWAYS);
        List<CompletableFuture<Boolean>> calls = Stream.generate(() -> CompletableFuture.supplyAsync(
                        () -> proxied.exists(NAMESPACE, "default"), task -> new Thread(task).start()))
                .limit(3)
                .toList();
        assertThat(calls).allMatch(CompletableFuture::join);
        assertThat(proxy.takeMostInFlight()).isEqualTo(3);
        eventually(() -> assertThat(proxy.takeMostInFlight()).isZero());
    }

    @Test
    void aCutWatchResumesAndAnExpiredOneListsAgain() {
        try (var informer = client.configMaps().inNamespace("kube-public").inform()) {
            AuditLog audit = cluster.audit(ControlPlane.ADMIN);
            proxy.cutWatches();
            eventually(() ->
                    assertThat(audit.requests()).extracting(AuditEvent::verb).containsExactly("watch"));
            api.create(CONFIG_MAP, "kube-public/after-cut", "{}");
            eventually(() -> assertThat(informer.getStore().listKeys()).contains("kube-public/after-cut"));

            proxy.expireWatches();
            eventually(() ->
                    assertThat(audit.requests()).extracting(AuditEvent::verb).endsWith("list", "watch"));
            eventually(() -> assertThat(proxy.openWatches()).isOne());
        }
    }

    @Test
    void aStreamedWatchCanExpireToo() {
        var watch = CompletableFuture.supplyAsync(
                () -> proxied.request("GET", NAMESPACE.collection("") + "?watch=true", Api.JSON, null));
        eventually(() -> assertThat(proxy.openWatches()).isOne());
        proxy.expireWatches();
        assertThat(watch.join().lines().map(Json::parse))
                .last()
                .matches(event -> event.at("/object/code").asInt() == 410);
    }

    @Test
    void aProjectRequestNeedsThePermissionAndKeepsNoMarks() {
        ProjectRequests projects = proxy.serveProjects(cluster);
        api.create(Kind.SERVICE_ACCOUNT, "default/requester", "{}");
        Subject requester = cluster.account("default", "requester");
        var asRequester = new Api(
                cluster.client(cluster.serviceAccount("default", "requester").through(proxy)));
        assertThatThrownBy(() -> asRequester.create(PROJECT_REQUEST, "lab", "{}"))
                .hasMessageContaining("Forbidden");

        api.create(
                Kind.CLUSTER_ROLE,
                "requester",
                "rules: [{apiGroups: [project.openshift.io], resources: [projectrequests], verbs: [create]}]");
        cluster.kubectl(
                "create", "clusterrolebinding", "requester", "--clusterrole=requester", "--user=" + requester.user());
        requester.awaitAllowed("create", "projectrequests.project.openshift.io", "");
        JsonNode project = asRequester.create(PROJECT_REQUEST, "lab", "metadata: {labels: {mark: x}}");

        assertThat(project.path("kind").asText()).isEqualTo("Project");
        assertThat(api.text(NAMESPACE, "lab", "/metadata/labels/mark")).isEmpty();
        assertThat(api.text(NAMESPACE, "lab", "/metadata/annotations/openshift.io~1requester"))
                .isEqualTo(requester.user());
        assertThat(api.text(Kind.ROLE_BINDING, "lab/admin", "/subjects/0/name")).isEqualTo(requester.user());
        assertThatThrownBy(() -> asRequester.create(PROJECT_REQUEST, "lab", "{}"))
                .hasMessageContaining("AlreadyExists");
        assertThatThrownBy(() -> asRequester.create(PROJECT_REQUEST, "kube-x", "{}"))
                .hasMessageContaining("Forbidden");
        assertThat(projects.created()).containsExactly("lab");
    }

    @Test
    void aFailingTemplateUndoesTheProject() {
        proxy.serveProjects(cluster)
                .setTemplate((project, requester) -> api.create(CONFIG_MAP, project + "/BAD", "{}"));
        assertThatThrownBy(() -> proxied.create(PROJECT_REQUEST, "undone", "{}"))
                .hasMessageContaining("InternalError");
        assertThat(api.text(NAMESPACE, "undone", "/status/phase")).isEqualTo("Terminating");
    }

    @Test
    void theProjectApiIsAbsentServedOrUnavailable() {
        assertThat(proxied.send("GET", ProjectRequests.API, Api.JSON, null).code())
                .isEqualTo(404);
        ProjectRequests projects = proxy.serveProjects(cluster);
        assertThat(proxied.request("GET", ProjectRequests.API, Api.JSON, null)).contains("projectrequests");
        projects.setAvailable(false);
        assertThat(proxied.send("GET", ProjectRequests.API, Api.JSON, null).code())
                .isEqualTo(503);
    }
}
