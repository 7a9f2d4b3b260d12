package org.kubeflow.profiles.harness;

import static org.assertj.core.api.Assertions.assertThat;
import static org.kubeflow.profiles.harness.Eventually.eventually;

import java.nio.file.Path;

/** Swaps the Profile CRD, as a GitOps sync or an upgrade of Kubeflow does, and waits until the server follows. */
public record ProfileCrd(Cluster cluster) {
    public static final Path OURS = Path.of("src/main/kubernetes/crds/profiles.kubeflow.org.yaml");

    public static Path kubeflows() {
        return Upstream.file("kubeflow-profiles.crd.yaml")
                .orElse(Path.of("src/test/resources/crds/kubeflow-profiles.yaml"));
    }

    public void installKubeflows() {
        install(kubeflows(), false);
    }

    public void installOurs() {
        install(OURS, true);
    }

    private void install(Path file, boolean keepsOurFields) {
        cluster.kubectl(
                cluster.api().exists(Kind.CRD, "profiles.kubeflow.org") ? "replace" : "create", "-f", file.toString());
        String probe = Json.yaml(
                        "{apiVersion: kubeflow.org/v1, kind: Profile, metadata: {name: probe}, spec: {suspend: true}}")
                .toString();
        eventually(() -> {
            var answer = cluster.api().send("POST", Kind.PROFILE.collection("") + "?dryRun=All", Api.JSON, probe);
            assertThat(answer.isSuccessful()).isTrue();
            assertThat(Json.parse(answer.body()).path("spec").has("suspend")).isEqualTo(keepsOurFields);
        });
    }
}
