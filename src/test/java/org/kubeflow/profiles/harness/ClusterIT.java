package org.kubeflow.profiles.harness;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.kubeflow.profiles.harness.Eventually.eventually;
import static org.kubeflow.profiles.harness.Kind.CONFIG_MAP;

import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import org.junit.jupiter.api.Test;

/** The harness's own test: other tests pass for the wrong reason unless these hold. */
class ClusterIT extends ClusterSuite {
    @Override
    protected List<Addon> addons() {
        return List.of(Addon.values());
    }

    @Test
    void anAccountHasOnlyItsOwnPermissionsAndIsAudited() {
        api.create(Kind.SERVICE_ACCOUNT, "default/editor", "{}");
        Subject editor = cluster.account("default", "editor");
        var asEditor = new Api(cluster.client(cluster.serviceAccount("default", "editor")));
        assertThatThrownBy(() -> asEditor.create(CONFIG_MAP, "default/early", "{}"))
                .hasMessageContaining("forbidden");

        cluster.kubectl("create", "rolebinding", "editor", "--clusterrole=kubeflow-edit", "--user=" + editor.user());
        editor.awaitAllowed("create", "deployments.apps", "default");
        assertThat(editor.can("create", "deployments.apps", "kube-system")).isFalse();

        AuditLog audit = cluster.audit(editor.user());
        asEditor.create(CONFIG_MAP, "default/late", "{}");
        asEditor.get(CONFIG_MAP, "default/late");
        assertThat(audit.requests()).extracting(AuditEvent::verb).containsExactly("create", "get");
        assertThat(audit.writes()).extracting(AuditEvent::name).containsExactly("late");
    }

    @Test
    void addonsComeAndGo() {
        assertThat(api.names(Kind.SCC, "")).containsExactly("anyuid", "nonroot-v2", "restricted-v2");
        api.create(Kind.AUTHORIZATION_POLICY, "default/open", "spec: {}");

        cluster.remove(Addon.ISTIO);
        assertThat(api.exists(Kind.AUTHORIZATION_POLICY, "default/open")).isFalse();
        cluster.add(Addon.ISTIO);
        // A list is answered with 429 until the server has filled its cache.
        eventually(() -> assertThat(api.list(Kind.AUTHORIZATION_POLICY, "")).isEmpty());
    }

    @Test
    void aCreateOutlivesAChangeToItsCrd() throws InterruptedException {
        String versions =
                "[{name: v1, served: true, storage: true, schema: {openAPIV3Schema: {type: object, description: %s}}}]";
        var widget = Kind.of("example.test/v1", "Widget");
        api.create(
                Kind.CRD,
                "widgets.example.test",
                "spec: {group: example.test, scope: Cluster, names: {kind: Widget, plural: widgets}, versions: %s}",
                versions.formatted("old"));
        Eventually.await("widgets")
                .until(() ->
                        api.send("GET", widget.collection(""), Api.JSON, null).isSuccessful());

        // The server holds a create for two seconds while its CRD is new.
        var created = CompletableFuture.supplyAsync(() -> api.create(widget, "held", "{}"));
        Thread.sleep(200);
        api.patch(Kind.CRD, "widgets.example.test", "spec: {versions: %s}", versions.formatted("new"));

        assertThat(created.join().at("/metadata/name").asText()).isEqualTo("held");
    }

    @Test
    void objectsSurviveARestartOfTheApiServer() {
        cluster.apply("{apiVersion: v1, kind: ConfigMap, metadata: {name: kept}, data: {key: value}}");
        cluster.controlPlane().restartApiServer();
        assertThat(api.text(CONFIG_MAP, "default/kept", "/data/key")).isEqualTo("value");
    }

    @Test
    void aPodGetsItsVariablesAndLabelsFile() {
        api.create(CONFIG_MAP, "default/settings", "data: {A: from-map, B: from-map}");
        api.create(CONFIG_MAP, "default/labels", "data: {namespace-labels.yaml: 'team: x'}");
        var pod = new Pod(cluster, "default", "pod-0", Json.yaml("""
                spec:
                  volumes: [{emptyDir: {}}, {configMap: {name: labels}}]
                  containers:
                  - envFrom: [{configMapRef: {name: settings}}, {configMapRef: {name: absent, optional: true}}]
                    env:
                    - {name: B, value: literal}
                    - {name: C, valueFrom: {fieldRef: {fieldPath: metadata.name}}}
                """));
        assertThat(pod.environment()).isEqualTo(Map.of("A", "from-map", "B", "literal", "C", "pod-0"));
        assertThat(pod.namespaceLabels()).contains("team: x");
    }
}
