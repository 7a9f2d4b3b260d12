package org.kubeflow.profiles.harness;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import java.net.URI;
import java.net.URLEncoder;
import java.net.http.HttpClient;
import java.net.http.HttpRequest;
import java.net.http.HttpResponse;
import java.time.Duration;
import java.util.List;
import java.util.Map;

/** The calls that Kubeflow's dashboard makes to kfam, in its spelling. */
public record Dashboard(int port) {
    private static final HttpClient HTTP =
            HttpClient.newBuilder().version(HttpClient.Version.HTTP_1_1).build();

    /** Makes that replica serve kfam on a port of its own, from its next start. */
    public static Dashboard of(Operator replica) {
        var dashboard = new Dashboard(Loopback.freePort());
        replica.set("kfam.enabled", "true").set("kfam.port", Integer.toString(dashboard.port));
        return dashboard;
    }

    public String isClusterAdmin(String user) {
        return read("/kfam/v1/role/clusteradmin?user=" + URLEncoder.encode(user, UTF_8));
    }

    /** Each as "namespace role". */
    public List<String> namespacesOf(String user) {
        return bindings("?user=" + URLEncoder.encode(user, UTF_8), "/referredNamespace");
    }

    /** Each as "user role". */
    public List<String> contributorsOf(String namespace) {
        return bindings("?namespace=" + namespace, "/user/name");
    }

    /** Each as "namespace role". */
    public List<String> allNamespaces() {
        return bindings("", "/referredNamespace");
    }

    public HttpResponse<String> add(String caller, String namespace, String user, String role) {
        return send("POST", "/kfam/v1/bindings", caller, binding(namespace, user, role));
    }

    public HttpResponse<String> remove(String caller, String namespace, String user, String role) {
        return send("DELETE", "/kfam/v1/bindings", caller, binding(namespace, user, role));
    }

    public HttpResponse<String> register(String name, String owner) {
        return send(
                "POST",
                "/kfam/v1/profiles",
                "",
                Json.yaml("{metadata: {name: '%s'}, spec: {owner: {kind: User, name: '%s'}}}", name, owner)
                        .toString());
    }

    /** @param caller empty to send no identity */
    public HttpResponse<String> send(String method, String path, String caller, String body) {
        var request = HttpRequest.newBuilder(URI.create("http://" + Loopback.HOST + ":" + port + path))
                .timeout(Duration.ofSeconds(60))
                .method(method, HttpRequest.BodyPublishers.ofString(body));
        if (!caller.isEmpty()) {
            request.header("kubeflow-userid", caller)
                    .header("authorization", "Bearer secret-token")
                    .header("cookie", "session=secret-cookie");
        }
        return Io.unchecked(() -> HTTP.send(request.build(), HttpResponse.BodyHandlers.ofString()));
    }

    private static String binding(String namespace, String user, String role) {
        return Json.tree(Map.of(
                        "user",
                        Map.of("kind", "User", "name", user),
                        "referredNamespace",
                        namespace,
                        "RoleRef",
                        Map.of("kind", "ClusterRole", "name", role)))
                .toString();
    }

    private List<String> bindings(String query, String field) {
        JsonNode bindings = Json.parse(read("/kfam/v1/bindings" + query)).path("bindings");
        assertThat(bindings.isArray())
                .as("the dashboard needs the list, even when it is empty")
                .isTrue();
        return bindings.valueStream()
                .map(binding -> binding.at(field).asText() + " "
                        + binding.at("/RoleRef/name").asText())
                .toList();
    }

    private String read(String path) {
        HttpResponse<String> response = send("GET", path, "", "");
        assertThat(response.statusCode()).as(response.body()).isEqualTo(200);
        assertThat(response.headers().firstValue("Content-Type")).contains("application/json; charset=UTF-8");
        return response.body();
    }
}
