package org.kubeflow.profiles.packaging;

import static org.assertj.core.api.Assertions.assertThat;
import static org.junit.jupiter.api.Assumptions.assumeTrue;

import com.fasterxml.jackson.databind.JsonNode;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.UUID;
import java.util.stream.Stream;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.kubeflow.profiles.harness.Addon;
import org.kubeflow.profiles.harness.ClusterSuite;
import org.kubeflow.profiles.harness.Command;
import org.kubeflow.profiles.harness.Installation;
import org.kubeflow.profiles.harness.Io;
import org.kubeflow.profiles.harness.Json;
import org.kubeflow.profiles.harness.Kind;
import org.kubeflow.profiles.harness.Kubeconfig;
import org.kubeflow.profiles.harness.Loopback;
import org.kubeflow.profiles.harness.Overlay;
import org.kubeflow.profiles.harness.Profiles;
import org.kubeflow.profiles.harness.Program;
import org.kubeflow.profiles.harness.Result;

/** Runs the image with podman, as the Deployment would. System property e2e.image names one that is built already. */
class ImageIT extends ClusterSuite {
    private static final String ACCOUNT_FOLDER = "/var/run/secrets/kubernetes.io/serviceaccount";

    private String image = System.getProperty("e2e.image", "");
    private Command podman;
    private Installation installation;

    @Override
    protected List<Addon> addons() {
        return List.of(Addon.KUBEFLOW_ROLES);
    }

    @BeforeAll
    void build() {
        assumeTrue(Program.selected() == Program.NATIVE || !image.isEmpty(), "the image holds the native binary");
        podman = Command.orSkip("podman", "--runtime", "runc").env(System.getenv());
        if (image.isEmpty()) {
            image = "localhost/profile-operator-test:" + UUID.randomUUID();
            Command.of(
                            "make",
                            "--old-file=target/profile-operator-runner",
                            "image",
                            "CONTAINER_TOOL=podman",
                            "IMAGE=" + image)
                    .env(System.getenv())
                    .run()
                    .orThrow();
            cluster.workspace().own(() -> () -> podman.run("rmi", "--force", image));
        }
        installation = Installation.install(cluster, Overlay.DEFAULT);
    }

    @Test
    void withOurArguments() {
        JsonNode container =
                api.get(Kind.DEPLOYMENT, "profile-operator/profile-operator").at("/spec/template/spec/containers/0");

        assertProvisions(
                "ours",
                "admin",
                Stream.concat(
                                Stream.of(image),
                                container.path("args").valueStream().map(JsonNode::asText))
                        .toArray(String[]::new));
    }

    @Test
    void withKubeflowsCommandAndArguments() {
        Path labels = readable(Io.write(cluster.workspace().file("labels/namespace-labels.yaml"), "from: file")
                .getParent());

        assertProvisions(
                "kubeflows",
                "kubeflow-admin",
                "--entrypoint=/manager",
                "--volume=" + labels + ":/etc/profile-controller:ro",
                image,
                "-userid-header",
                "kubeflow-userid",
                "-userid-prefix",
                "",
                "-workload-identity",
                "",
                "--health-probe-bind-address=" + Loopback.HOST + ":" + Loopback.freePort());
        assertThat(api.text(Kind.NAMESPACE, "kubeflows", "/metadata/labels/from"))
                .isEqualTo("file");
    }

    @Test
    void aBinaryThatLacksALibraryMakesNoImage() {
        Path bin = cluster.workspace().file("fake");
        Io.write(bin.resolve("ldd"), "#!/bin/sh\necho '\tlibz.so.1 => not found'\n")
                .toFile()
                .setExecutable(true);

        Result result = Command.of("src/main/docker/collect-files")
                .env("PATH", bin + ":" + System.getenv("PATH"))
                .run("/bin/true", bin.resolve("root").toString());

        assertThat(result.exitCode()).isOne();
        assertThat(result.err()).contains("libz.so.1");
    }

    private void assertProvisions(String name, String ownersRole, String... imageAndArguments) {
        String container = "profile-operator-test-" + UUID.randomUUID();
        Kubeconfig account = installation.kubeconfig();
        Path mounted = cluster.workspace().file("account");
        Map.of("token", account.token(), "ca.crt", Io.read(account.certificate()), "namespace", account.namespace())
                .forEach((file, text) -> Io.write(mounted.resolve(file), text));
        cluster.workspace().own(() -> () -> podman.run("rm", "--force", "--time=0", container));
        podman.args(
                        "run",
                        "--detach",
                        "--name=" + container,
                        "--pull=never",
                        "--network=host",
                        "--http-proxy=false",
                        "--ulimit=nofile=4096:4096",
                        "--ulimit=nproc=4096:4096",
                        "--memory=256m",
                        "--read-only",
                        "--read-only-tmpfs=false",
                        "--tmpfs=/tmp",
                        "--cap-drop=ALL",
                        "--security-opt=no-new-privileges",
                        "--volume=" + readable(mounted) + ":" + ACCOUNT_FOLDER + ":ro",
                        "--env=KUBERNETES_SERVICE_HOST=" + Loopback.HOST,
                        "--env=KUBERNETES_SERVICE_PORT=" + account.port(),
                        "--env=QUARKUS_HTTP_HOST=" + Loopback.HOST,
                        "--env=QUARKUS_HTTP_PORT=" + Loopback.freePort(),
                        "--env=PROFILE_OPERATOR_PRESET=" + (ownersRole.equals("admin") ? "kubernetes" : "auto"))
                .run(imageAndArguments)
                .orThrow();
        var profiles = new Profiles(api);
        try {
            profiles.create(name, "ada@example.test");

            profiles.awaitReady(name);
            assertThat(api.text(Kind.ROLE_BINDING, name + "/namespaceAdmin", "/roleRef/name"))
                    .isEqualTo(ownersRole);
            assertThat(Json.parse(podman.run("inspect", container).orThrow())
                            .at("/0/Config/User")
                            .asText())
                    .isEqualTo("65532:65532");
        } finally {
            Result log = podman.run("logs", container);
            Io.write(cluster.workspace().logs().resolve(name + ".log"), log.out() + log.err());
            podman.run("rm", "--force", "--time=0", container);
        }
    }

    private static Path readable(Path folder) {
        Command.of("chmod", "-R", "a+rX").run(folder.toString()).orThrow();
        return folder;
    }
}
