package org.kubeflow.profiles.packaging;

import static org.assertj.core.api.Assertions.assertThat;
import static org.kubeflow.profiles.harness.Eventually.eventually;

import java.util.List;
import java.util.stream.Stream;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.kubeflow.profiles.harness.Api;
import org.kubeflow.profiles.harness.ClusterSuite;
import org.kubeflow.profiles.harness.Installation;
import org.kubeflow.profiles.harness.Kind;
import org.kubeflow.profiles.harness.Operator;
import org.kubeflow.profiles.harness.Overlay;
import org.kubeflow.profiles.harness.Profiles;

/** OLM may start the operator for a moment without the Subscription's variables. */
class OlmSettingsIT extends ClusterSuite {
    private static final String ADA = "ada@example.test";
    private static final String RECORD = "/metadata/annotations/profiles.kubeflow.org~1deletion-policy";

    private Installation installation;
    private Profiles profiles;

    @BeforeAll
    void installFromTheBundle() {
        Olm.install(cluster, Overlay.DEFAULT);
        cluster.awaitServed();
        profiles = new Profiles(api);
        installation = new Installation(cluster, Installation.NAME);
    }

    @Test
    void aDefaultThatNobodySetDeletesNothingThatWasToBeKept() {
        List<String> kept = List.of("living", "deleted-meanwhile", "unrecorded");
        try (Operator configured =
                installation.newOperator().set("deletion-policy", "Retain").start()) {
            Stream.concat(kept.stream(), Stream.of("changed-later")).forEach(this::provision);
        }
        api.patch(
                Kind.NAMESPACE, "unrecorded", "metadata: {annotations: {profiles.kubeflow.org/deletion-policy: null}}");
        api.request(
                "PATCH",
                Kind.PROFILE.path("unrecorded") + "/status",
                Api.MERGE_PATCH,
                "{\"status\":{\"deletionPolicy\":\"Delete\"}}");
        api.delete(Kind.PROFILE, "deleted-meanwhile");
        api.delete(Kind.PROFILE, "unrecorded");

        // As from the bundle of an earlier release, where only OLM's own variable tells.
        try (Operator bare = installation
                .newOperator()
                .set("olm", null)
                .env("OPERATOR_CONDITION_NAME", "csv")
                .start()) {
            profiles.edit("living", "resourceQuotaSpec: {hard: {pods: 1}}");
            assertThat(profiles.awaitReady("living")
                            .at("/status/deletionPolicy")
                            .asText())
                    .isEqualTo("Retain");
            api.delete(Kind.PROFILE, "living");
            kept.forEach(name -> api.awaitGone(Kind.PROFILE, name));
            assertThat(kept)
                    .allMatch(name ->
                            api.text(Kind.NAMESPACE, name, "/status/phase").equals("Active"));

            provision("newcomer");
            profiles.delete("newcomer");
            assertThat(api.text(Kind.NAMESPACE, "newcomer", "/status/phase")).isNotEqualTo("Active");
        }

        try (Operator chosen =
                installation.newOperator().set("deletion-policy", "Delete").start()) {
            eventually(() -> assertThat(api.text(Kind.NAMESPACE, "changed-later", RECORD))
                    .isEqualTo("Delete"));
        }
    }

    @Test
    void theCsvReadsItsSettingsAndLabelsFromOptionalConfigMaps() {
        String settings = Installation.NAME + "/profile-operator-settings";
        String labels = Installation.NAME + "/profile-operator-namespace-labels";
        api.create(Kind.CONFIG_MAP, settings, "data: {PROFILE_OPERATOR_DELETION_POLICY: Retain}");
        api.create(
                Kind.CONFIG_MAP,
                labels,
                "data: {namespace-labels.yaml: 'app.kubernetes.io/part-of: kubeflow-profile'}");

        try (Operator operator = installation.newOperator().start()) {
            provision("configured");

            assertThat(api.text(Kind.NAMESPACE, "configured", RECORD)).isEqualTo("Retain");
            assertThat(api.text(Kind.NAMESPACE, "configured", "/metadata/labels/app.kubernetes.io~1part-of"))
                    .isEqualTo("kubeflow-profile");
        } finally {
            Stream.of(settings, labels).forEach(id -> api.delete(Kind.CONFIG_MAP, id));
        }
    }

    private void provision(String name) {
        profiles.create(name, ADA);
        profiles.awaitReady(name);
    }
}
