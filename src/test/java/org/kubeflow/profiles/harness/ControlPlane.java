package org.kubeflow.profiles.harness;

import io.fabric8.kubernetes.client.KubernetesClient;
import java.nio.file.Path;
import java.security.KeyPairGenerator;
import java.util.Base64;
import java.util.List;
import java.util.UUID;

/** The processes of a control plane with no nodes: etcd, kube-apiserver and kube-controller-manager. */
public final class ControlPlane {
    public static final String ADMIN = "admin";

    private static final String AUDIT_POLICY = """
            apiVersion: audit.k8s.io/v1
            kind: Policy
            omitStages: [RequestReceived]
            rules:
            - {level: None, users: ["system:apiserver", "system:kube-controller-manager"]}
            - {level: Metadata}
            """;

    private final Workspace workspace;
    private final String etcdUrl = "http://" + Loopback.HOST + ":" + Loopback.freePort();
    private final String peerUrl = "http://" + Loopback.HOST + ":" + Loopback.freePort();
    private final int port = Loopback.freePort();
    private final Kubeconfig admin;
    private final Kubeconfig controllers;
    private List<String> moreApiServerFlags = List.of();
    private String moreControllers = "";
    private Daemon etcd;
    private Daemon apiServer;
    private Daemon controllerManager;

    ControlPlane(Workspace workspace) {
        this.workspace = workspace;
        admin = identity(UUID.randomUUID().toString(), "default");
        controllers = identity(UUID.randomUUID().toString(), "default");
        Io.write(workspace.file("tokens.csv"), """
                %s,%s,1,system:masters
                %s,system:kube-controller-manager,2,system:masters
                """.formatted(admin.token(), ADMIN, controllers.token()));
        Io.write(workspace.file("audit-policy.yaml"), AUDIT_POLICY);
        Io.write(workspace.file("accounts.key"), newSigningKey());
        startEtcd();
        startApiServer();
    }

    public Kubeconfig admin() {
        return admin;
    }

    /** Kills the API server, and returns when a new one is ready at the same address. */
    public void restartApiServer() {
        stopApiServer();
        startApiServer();
    }

    /** The same, with further flags from now on. */
    public void restartApiServerWith(String... flags) {
        moreApiServerFlags = List.of(flags);
        restartApiServer();
    }

    /** Copies etcd's data, with the API server stopped meanwhile. */
    public void backUpEtcd() {
        whileEtcdIsStopped(() -> copy("etcd", "etcd-backup"));
    }

    /** Takes the cluster back to that copy, revision and all. */
    public void restoreEtcd() {
        whileEtcdIsStopped(() -> copy("etcd-backup", "etcd"));
    }

    private void whileEtcdIsStopped(Runnable work) {
        stopApiServer();
        etcd.stop();
        work.run();
        startEtcd();
        startApiServer();
    }

    private void copy(String from, String to) {
        Io.deleteTree(workspace.file(to));
        Command.of("cp", "-a")
                .run(workspace.file(from).toString(), workspace.file(to).toString())
                .orThrow();
    }

    public void stopApiServer() {
        apiServer.close();
    }

    public void startApiServer() {
        Command command = Command.of(
                ControlPlanePrograms.path("kube-apiserver"),
                "--etcd-servers=" + etcdUrl,
                "--bind-address=" + Loopback.HOST,
                "--advertise-address=" + Loopback.HOST,
                "--secure-port=" + port,
                "--cert-dir=" + admin.certificate().getParent(),
                "--endpoint-reconciler-type=none",
                "--service-cluster-ip-range=10.0.0.0/16",
                "--authorization-mode=RBAC",
                "--enable-admission-plugins=OwnerReferencesPermissionEnforcement", // as on OpenShift
                "--token-auth-file=" + workspace.file("tokens.csv"),
                "--service-account-issuer=https://kubernetes.default.svc",
                "--service-account-key-file=" + workspace.file("accounts.key"),
                "--service-account-signing-key-file=" + workspace.file("accounts.key"),
                "--audit-policy-file=" + workspace.file("audit-policy.yaml"),
                "--audit-log-path=" + auditFile(),
                "--audit-log-maxsize=100000"); // never rotated, since readers keep an offset
        apiServer = workspace.start("kube-apiserver", command.args(moreApiServerFlags.toArray(String[]::new)));
        apiServer.await("the API server", () -> {
            // A new client each time: the certificate to trust is written by the server as it starts.
            try (KubernetesClient client = admin.newClient()) {
                return "ok".equals(client.raw("/readyz"));
            }
        });
    }

    void restartControllerManager() {
        if (controllerManager != null) {
            controllerManager.close();
        }
        controllerManager = start(
                "kube-controller-manager",
                "--kubeconfig=" + controllers.file(),
                "--secure-port=0",
                "--leader-elect=false",
                "--kube-api-qps=500",
                "--kube-api-burst=1000",
                "--controllers=garbagecollector,namespace,serviceaccount,clusterrole-aggregation" + moreControllers);
    }

    /** Makes the server count quotas and enforce them. Call it before the controllers start, or restart them. */
    public void enforceQuotas() {
        moreControllers = ",resourcequota";
    }

    public double apiServerCpuSeconds() {
        return apiServer.cpuSeconds();
    }

    Daemon controllerManager() {
        return controllerManager;
    }

    Kubeconfig identity(String token, String namespace) {
        return new Kubeconfig(port, workspace.file("pki/apiserver.crt"), token, namespace);
    }

    Path servingKey() {
        return workspace.file("pki/apiserver.key");
    }

    Path auditFile() {
        return workspace.logs().resolve("audit.jsonl");
    }

    private void startEtcd() {
        etcd = start(
                "etcd",
                "--data-dir=" + workspace.file("etcd"),
                "--listen-client-urls=" + etcdUrl,
                "--advertise-client-urls=" + etcdUrl,
                "--listen-peer-urls=" + peerUrl,
                "--initial-advertise-peer-urls=" + peerUrl,
                "--initial-cluster=default=" + peerUrl,
                "--heartbeat-interval=10",
                "--election-timeout=100",
                "--unsafe-no-fsync",
                "--quota-backend-bytes=8589934592",
                "--log-level=error");
    }

    private Daemon start(String program, String... flags) {
        return workspace.start(program, Command.of(ControlPlanePrograms.path(program), flags));
    }

    private static String newSigningKey() {
        var generator = Io.unchecked(() -> KeyPairGenerator.getInstance("RSA"));
        generator.initialize(2048);
        byte[] key = generator.generateKeyPair().getPrivate().getEncoded();
        return "-----BEGIN PRIVATE KEY-----\n" + Base64.getMimeEncoder().encodeToString(key)
                + "\n-----END PRIVATE KEY-----\n";
    }
}
