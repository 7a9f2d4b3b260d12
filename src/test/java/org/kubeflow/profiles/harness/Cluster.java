package org.kubeflow.profiles.harness;

import com.fasterxml.jackson.databind.JsonNode;
import io.fabric8.kubernetes.client.KubernetesClient;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.UUID;

/** A running control plane, as its administrator sees it. Closing it ends all that was started on it. */
public final class Cluster implements AutoCloseable {
    private final Workspace workspace;
    private final ControlPlane controlPlane;
    private final KubernetesClient client;
    private final Api api;

    private Cluster(Workspace workspace) {
        this.workspace = workspace;
        controlPlane = new ControlPlane(workspace);
        client = client(controlPlane.admin());
        api = new Api(client);
        restartControllers();
    }

    /** Starts one, with its logs in target/logs/NAME. */
    public static Cluster start(String name) {
        var workspace = new Workspace(name);
        try {
            return new Cluster(workspace);
        } catch (RuntimeException | AssertionError e) {
            workspace.close();
            throw e;
        }
    }

    public Workspace workspace() {
        return workspace;
    }

    public ControlPlane controlPlane() {
        return controlPlane;
    }

    public Api api() {
        return api;
    }

    public KubernetesClient client() {
        return client;
    }

    /** A client that is closed with the cluster. */
    public KubernetesClient client(Kubeconfig identity) {
        return workspace.own(identity::newClient);
    }

    public Kubeconfig admin() {
        return controlPlane.admin();
    }

    /** The identity of an existing service account, with its namespace as the context's. */
    public Kubeconfig serviceAccount(String namespace, String name) {
        String path = Kind.SERVICE_ACCOUNT.path(namespace + "/" + name) + "/token";
        String reply = api.request("POST", path, Api.JSON, "{\"spec\":{\"expirationSeconds\":86400}}");
        return controlPlane.identity(Json.parse(reply).at("/status/token").asText(), namespace);
    }

    public Command kubectl() {
        return withHome(Command.of(ControlPlanePrograms.path("kubectl")));
    }

    /** The output of a kubectl command that has to succeed. */
    public String kubectl(String... arguments) {
        return kubectl().run(arguments).orThrow();
    }

    public void apply(String yaml) {
        kubectl().stdin(yaml).run("apply", "-f", "-").orThrow();
    }

    /** The built program, for its commands, as the administrator. */
    public Command cli() {
        return withHome(Program.selected().command(List.of()));
    }

    /** A shell that has only this cluster, with kubectl, profile-operator and that folder's programs on its PATH. */
    public Command shell(Path more) {
        Path bin = workspace.file("bin");
        Map.of("kubectl", kubectl(), "profile-operator", cli())
                .forEach((name, command) -> Io.write(
                                bin.resolve(name),
                                "#!/bin/sh\nexec '" + String.join("' '", command.words()) + "' \"$@\"\n")
                        .toFile()
                        .setExecutable(true));
        return withHome(Command.of("bash", "-euo", "pipefail", "-c"))
                .env("PATH", bin + ":" + more + ":" + System.getenv("PATH"));
    }

    public Subject user(String name) {
        return new Subject(api, name, List.of("system:authenticated"));
    }

    public Subject account(String namespace, String name) {
        return user("system:serviceaccount:" + namespace + ":" + name)
                .inGroups("system:serviceaccounts", "system:serviceaccounts:" + namespace);
    }

    /** That user's requests from now on. */
    public AuditLog audit(String user) {
        return new AuditLog(controlPlane.auditFile(), api, user);
    }

    public FaultProxy newProxy() {
        return workspace.own(() -> new FaultProxy(admin(), controlPlane.servingKey()));
    }

    public void add(Addon... addons) {
        for (Addon addon : addons) {
            for (Path manifest : addon.manifests()) {
                // Forced, since the rules of an aggregated role belong to the controller manager once it exists.
                kubectl("apply", "--server-side", "--force-conflicts", "-f", manifest.toString());
                awaitServed();
            }
        }
    }

    /** Deletes the add-on's CRD, and so its objects; or its roles. */
    public void remove(Addon addon) {
        kubectl("delete", "-f", addon.manifests().get(0).toString());
    }

    /** Waits until every CRD is established and the aggregated roles have their rules. */
    public void awaitServed() {
        controlPlane.controllerManager().await("CRDs and aggregated roles", () -> {
            return api.list(Kind.CRD, "").stream().allMatch(Cluster::isEstablished)
                    && api.list(Kind.CLUSTER_ROLE, "").stream()
                            .filter(role -> role.at("/metadata/name").asText().matches("(kubeflow-)?(admin|edit|view)"))
                            .noneMatch(role -> role.path("rules").isEmpty());
        });
    }

    /** Makes the garbage collector learn of new CRDs now; by itself it takes up to 30 seconds. */
    public void restartControllers() {
        controlPlane.restartControllerManager();
        String orphan = "kube-system/orphan-" + UUID.randomUUID();
        api.create(
                Kind.CONFIG_MAP,
                orphan,
                "metadata: {ownerReferences: [{apiVersion: v1, kind: ConfigMap, name: absent, uid: %s}]}",
                UUID.randomUUID());
        controlPlane.controllerManager().await("the garbage collector", () -> !api.exists(Kind.CONFIG_MAP, orphan));
        awaitServed();
    }

    @Override
    public void close() {
        workspace.close();
    }

    private Command withHome(Command command) {
        return command.env("HOME", workspace.file("home").toString()).as(admin());
    }

    private static boolean isEstablished(JsonNode crd) {
        return Json.elements(crd.at("/status/conditions")).stream()
                .anyMatch(condition -> condition.path("type").asText().equals("Established")
                        && condition.path("status").asText().equals("True"));
    }
}
