package org.kubeflow.profiles.plan;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.List;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;
import org.kubeflow.profiles.api.WellKnown;
import org.kubeflow.profiles.controller.InMemoryCluster;

/** What an import leaves as it was. */
class ImportPlanTest {
    private static final String PROFILE = "Profile legacy";
    private static final String NAMESPACE = "Namespace legacy";
    private static final String ENFORCE = "pod-security.kubernetes.io/enforce";

    @ParameterizedTest
    @CsvSource({
        "always, deny-all, ns-owner-access-istio",
        "always, ns-owner-access-istio, ns-owner-access-istio-profile"
    })
    void theOwnersPolicyOpensNothingInTheMesh(String setting, String theirs, String ours) {
        var cluster = withOwnPolicy(setting, theirs);

        assertThat(cluster.get("AuthorizationPolicy legacy/" + ours).at("/spec/rules"))
                .singleElement()
                .asString()
                .contains("ada");
        assertThat(cluster.get("AuthorizationPolicy legacy/" + theirs).at("/spec/rules"))
                .singleElement()
                .asString()
                .contains("monitoring");
    }

    @ParameterizedTest
    @ValueSource(strings = {"auto", "never"})
    void theMeshIsRecordedForTheDayThatPoliciesAreMade(String setting) {
        var cluster = withOwnPolicy(setting, "deny-all");

        assertThat(cluster.get(NAMESPACE)
                        .at("/metadata/annotations")
                        .path(WellKnown.KEPT_AT_IMPORT)
                        .asText())
                .isEqualTo("Mesh");
        assertThat(cluster.get(PROFILE).path("status").toString()).doesNotContain("admits only the owner");
    }

    /** The Profile may be seen before its consent is, and Git consents by name. One write fails on the way. */
    @ParameterizedTest
    @CsvSource({"ada, ''", "ada, legacy", "bob, legacy"})
    void whatAnEarlierProfileLeftBecomesTheNamespacesOwn(String owner, String consent) {
        var cluster = new InMemoryCluster("");
        cluster.set(
                        "ProfileClass strict",
                        "spec: {networkIsolation: true, namespace: {labels: {%s: restricted, team: vision}}}",
                        ENFORCE)
                .set("ProfileClass loose", "spec: {namespace: {labels: {%s: baseline}}}", ENFORCE)
                .set(
                        PROFILE,
                        "spec: {owner: {kind: User, name: ada}, className: strict, resourceQuotaSpec: {hard: {pods: '2'}}, contributors: [{kind: User, name: cy, role: edit}]}")
                .reconcile("legacy");
        String earlier = cluster.get(PROFILE).at("/metadata/uid").asText();
        List<String> objects = cluster.objectsIn("legacy");
        cluster.set(PROFILE, "metadata: {finalizers: [%s, orphan]}", WellKnown.FINALIZER)
                .delete(PROFILE)
                .reconcile("legacy");
        cluster.set(PROFILE, "metadata: {finalizers: null}")
                .set(NAMESPACE, "metadata: {annotations: {%s: '%s'}}", WellKnown.IMPORT, consent);

        cluster.set(
                PROFILE,
                "{metadata: {annotations: {%s: legacy, %s: %s}}, spec: {owner: {kind: User, name: %s}, className: loose}}",
                WellKnown.IMPORT_FROM,
                WellKnown.EARLIER_PROFILE,
                "legacy/" + earlier,
                owner);
        cluster.refuse("patch RoleBinding user-cy.*").reconcile("legacy");
        cluster.refuse("").reconcile("legacy");
        cluster.reconcile("legacy");

        assertThat(cluster.readiness("legacy")).startsWith("Provisioned");
        assertThat(cluster.objectsIn("legacy")).containsAll(objects);
        assertThat(cluster.get(PROFILE).path("status").toString())
                .contains("no expiry, block or change to a group ends them");
        assertThat(cluster.accessTo("legacy")).contains("ada", "cy", owner);
        assertThat(cluster.get(NAMESPACE).at("/metadata/labels").toString()).contains("restricted", "vision");
    }

    private static InMemoryCluster withOwnPolicy(String setting, String name) {
        var cluster = new InMemoryCluster("istio.policies=" + setting);
        cluster.set(NAMESPACE, "metadata: {annotations: {%s: legacy}}", WellKnown.IMPORT)
                .set(
                        "AuthorizationPolicy legacy/" + name,
                        "spec: {rules: [{from: [{source: {namespaces: [monitoring]}}]}]}")
                .set(PROFILE, "spec: {owner: {kind: User, name: ada}}")
                .reconcile("legacy");
        cluster.reconcile("legacy");
        assertThat(cluster.readiness("legacy")).startsWith("Provisioned");
        return cluster;
    }
}
