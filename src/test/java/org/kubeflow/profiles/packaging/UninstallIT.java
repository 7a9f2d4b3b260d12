package org.kubeflow.profiles.packaging;

import static org.assertj.core.api.Assertions.assertThat;
import static org.kubeflow.profiles.harness.Eventually.consistently;
import static org.kubeflow.profiles.harness.Eventually.eventually;

import com.fasterxml.jackson.databind.JsonNode;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.function.Consumer;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.kubeflow.profiles.harness.Addon;
import org.kubeflow.profiles.harness.ClusterSuite;
import org.kubeflow.profiles.harness.Installation;
import org.kubeflow.profiles.harness.Kind;
import org.kubeflow.profiles.harness.Operator;
import org.kubeflow.profiles.harness.Overlay;
import org.kubeflow.profiles.harness.Profiles;

/** Uninstalling in the documented order and in wrong ones. Each test installs afresh. */
class UninstallIT extends ClusterSuite {
    private static final String PROFILE_CRD = "profiles.kubeflow.org";
    private static final String OWNER = "ada@example.test";

    private Operator operator;
    private Profiles profiles;
    private String name;
    private String claim;

    /** The kubeflow overlay, since a namespace to delete and make again would only add waiting. */
    private void installWithProfile(String profile, Consumer<Overlay> installer) {
        installer.accept(Overlay.KUBEFLOW);
        cluster.awaitServed();
        cluster.restartControllers();
        operator = new Installation(cluster, Overlay.KUBEFLOW.namespace())
                .newOperator()
                .start();
        name = profile;
        profiles.create(name, OWNER, "deletionPolicy: Delete");
        profiles.awaitReady(name);
        claim = api.create(
                        Kind.CLAIM,
                        name + "/data",
                        "spec: {accessModes: [ReadWriteOnce], resources: {requests: {storage: 1Gi}}}")
                .at("/metadata/uid")
                .asText();
    }

    @Override
    protected List<Addon> addons() {
        return List.of(Addon.KUBEFLOW_ROLES);
    }

    @BeforeAll
    void makeKubeflowsNamespace() {
        api.create(Kind.NAMESPACE, Overlay.KUBEFLOW.namespace(), "{}");
        profiles = new Profiles(api);
    }

    @AfterEach
    void removeWhatIsLeft() {
        operator.close();
        cluster.kubectl("delete", "--ignore-not-found", "--timeout=30s", "-k", Overlay.KUBEFLOW.folder());
    }

    @Test
    void releasingFirstLeavesUsersWorking() {
        installWithProfile("released", this::byKustomize);
        cluster.cli().run("release", "--all", "--keep-objects").orThrow();
        operator.stop();
        cluster.kubectl("delete", "--timeout=30s", "-k", Overlay.KUBEFLOW.folder());

        assertUsersWorkOn();
        assertThat(api.get(Kind.NAMESPACE, name).at("/metadata/labels").toString())
                .doesNotContain("profiles.kubeflow.org/");
        assertThat(api.get(Kind.NAMESPACE, Overlay.KUBEFLOW.namespace())
                        .at("/status/phase")
                        .asText())
                .isEqualTo("Active");
    }

    /** OLM v0 removes the Deployment and its permissions, and leaves the CRDs. */
    @Test
    void releasingAfterTheCsvIsGoneWorksToo() {
        installWithProfile("late", overlay -> Olm.install(cluster, overlay));
        operator.stop();
        var madeByOlm = Olm.madeFrom(Yaml.read(Path.of("bundle", Bundle.CSV)).get(0), Overlay.KUBEFLOW.namespace());
        cluster.kubectl().stdin(Yaml.write(madeByOlm)).run("delete", "-f", "-").orThrow();
        assertThat(api.exists(Kind.PROFILE, name)).isTrue();

        cluster.cli().run("release", "--all", "--keep-objects").orThrow();
        cluster.kubectl("delete", "--timeout=30s", "crd", PROFILE_CRD);
        assertUsersWorkOn();
    }

    /** OLM v1 deletes the CRDs with the rest, and the operator may outlive them by a moment. */
    @Test
    void deletingTheCrdUnderTheOperatorKeepsEverything() {
        installWithProfile("crd-first", overlay -> Olm.install(cluster, overlay));
        cluster.kubectl("delete", "--timeout=30s", "crd", PROFILE_CRD);
        assertUsersWorkOn();
    }

    @Test
    void deletingEverythingAtOnceWaitsForARelease() {
        installWithProfile("at-once", this::byKustomize);
        removeAllWithoutWaiting();
        cluster.cli().run("release", "--all", "--keep-objects").orThrow();
        api.awaitGone(Kind.CRD, PROFILE_CRD);
        assertUsersWorkOn();
    }

    @Test
    void clearingFinalizersByHandLosesNoData() {
        installWithProfile("by-hand", this::byKustomize);
        removeAllWithoutWaiting();
        api.patch(Kind.PROFILE, name, "metadata: {finalizers: null}");
        api.awaitGone(Kind.CRD, PROFILE_CRD);
        assertDataKept();
    }

    private void byKustomize(Overlay overlay) {
        cluster.kubectl("apply", "-k", overlay.folder());
    }

    private void removeAllWithoutWaiting() {
        operator.stop();
        cluster.kubectl("delete", "--wait=false", "-k", Overlay.KUBEFLOW.folder());
        eventually(() -> assertThat(api.text(Kind.PROFILE, name, "/metadata/deletionTimestamp"))
                .isNotEmpty());
    }

    private void assertUsersWorkOn() {
        assertDataKept();
        assertThat(api.get(Kind.ROLE_BINDING, name + "/namespaceAdmin")
                        .path("metadata")
                        .has("ownerReferences"))
                .isFalse();
        assertThat(cluster.user(OWNER).can("create", "rolebindings.rbac.authorization.k8s.io", name))
                .isTrue();
        assertThat(api.exists(Kind.SERVICE_ACCOUNT, name + "/default-editor")).isTrue();
    }

    private void assertDataKept() {
        consistently(Duration.ofSeconds(1), () -> {
            JsonNode kept = api.get(Kind.CLAIM, name + "/data").path("metadata");
            assertThat(kept.path("uid").asText()).isEqualTo(claim);
            assertThat(kept.has("deletionTimestamp")).isFalse();
            JsonNode namespace = api.get(Kind.NAMESPACE, name);
            assertThat(namespace.at("/status/phase").asText()).isEqualTo("Active");
            assertThat(namespace.path("metadata").has("ownerReferences")).isFalse();
        });
    }
}
