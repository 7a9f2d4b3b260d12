package org.kubeflow.profiles.plan;

import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import java.util.List;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;
import org.kubeflow.profiles.api.Kinds;
import org.kubeflow.profiles.api.Profile;
import org.kubeflow.profiles.api.WellKnown;
import org.kubeflow.profiles.controller.InMemoryCluster;

/** A namespace that waits for its deletion, and what brings it back. */
class DelayedDeletionPlanTest {
    private static final String PROFILE = "Profile vision";
    private static final String OWNER = "{kind: ServiceAccount, namespace: ci, name: deployer}";
    private static final String SPEC = "spec: {owner: %s, className: team, resourceQuotaSpec: {hard: {pods: '3'}}}";

    private final InMemoryCluster cluster = new InMemoryCluster("deletion-delay=1h");
    private List<String> objects;

    @BeforeEach
    void provisionAndDelete() {
        cluster.set("ProfileClass team", """
    spec:
      networkIsolation: true
      resources:
      - object: {apiVersion: security.istio.io/v1, kind: AuthorizationPolicy, metadata: {name: no-admin},
          spec: {action: DENY, rules: [{to: [{operation: {paths: [/admin]}}]}]}}
      - policy: CreateOnce
        object: {apiVersion: rbac.authorization.k8s.io/v1, kind: RoleBinding, metadata: {name: auditors},
          roleRef: {kind: ClusterRole, name: view}, subjects: [{kind: Group, name: auditors}]}
    """)
                .set(PROFILE, SPEC, OWNER)
                .set(PROFILE, "spec: {expiresAt: '2030-01-01T00:00:00Z'}")
                .reconcile("vision");
        assertThat(cluster.readiness("vision")).startsWith("Provisioned");
        objects = cluster.objectsIn("vision");
        assertThat(cluster.get("AuthorizationPolicy vision/no-admin").at("/metadata/ownerReferences"))
                .as("what a foreground deletion would go by")
                .isEmpty();
        cluster.delete(PROFILE).reconcile("vision");
    }

    @Test
    void onlyAccessGoesAndAllOfItComesBack() {
        assertThat(cluster.objectsIn("vision"))
                .containsExactlyInAnyOrderElementsOf(objects.stream()
                        .filter(object -> !object.startsWith("RoleBinding"))
                        .toList());
        assertThat(cluster.accessTo("vision")).doesNotContain("deployer").contains("/admin");

        cluster.set(PROFILE, SPEC, OWNER).reconcile("vision");

        assertThat(cluster.objectsIn("vision")).containsExactlyInAnyOrderElementsOf(objects);
    }

    @ParameterizedTest
    @ValueSource(
            strings = {
                "{kind: User, name: deployer}",
                "{kind: Group, name: deployer}",
                "{kind: ServiceAccount, namespace: other, name: deployer}"
            })
    void anotherSubjectOfTheSameNameGetsNothing(String owner) {
        cluster.set(PROFILE, SPEC, owner).reconcile("vision");

        assertThat(cluster.readiness("vision")).startsWith("NamespaceConflict");
    }

    @Test
    void anImportKeepsWhatItsSpecDoesNotName() {
        cluster.set("NetworkPolicy vision/tenants", "spec: {ingress: [{}]}")
                .set(
                        PROFILE,
                        "{metadata: {annotations: {%s: vision}}, spec: {owner: %s}}",
                        WellKnown.IMPORT_FROM,
                        OWNER)
                .set(
                        "Namespace vision",
                        "metadata: {annotations: {%s: '%s'}}",
                        WellKnown.IMPORT,
                        cluster.get(PROFILE).at("/metadata/uid").asText());

        cluster.reconcile("vision");
        cluster.reconcile("vision");

        assertThat(cluster.readiness("vision")).startsWith("Provisioned");
        assertThat(cluster.objectsIn("vision")).containsAll(objects);
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
        {}                                                      | Provisioned
        {contributors: [{kind: User, name: kim, role: admin}]}  | NamespaceConflict
        {serviceAccounts: [{name: way-in}]}                     | NamespaceConflict
        """)
    void aBlockedOwnersNamespaceComesBackOnlyAsItWas(String more, String reason) {
        cluster.set("ProfileGroup out", "spec: {blocked: true, members: ['system:serviceaccount:ci:deployer']}");

        cluster.set(PROFILE, SPEC, OWNER).set(PROFILE, "spec: " + more).reconcile("vision");

        assertThat(cluster.readiness("vision")).startsWith(reason);
        assertThat(cluster.accessTo("vision")).doesNotContain("kim");
    }

    @Test
    void anImportUnderAnotherNameTakesTheClassesObjectsBack() {
        JsonNode annotations = cluster.get("Namespace vision").at("/metadata/annotations");
        cluster.set("Profile renamed", SPEC, OWNER)
                .set(
                        "Profile renamed",
                        "metadata: {annotations: {%s: vision, %s: vision/%s}}",
                        WellKnown.IMPORT_FROM,
                        WellKnown.EARLIER_PROFILE,
                        annotations.path(WellKnown.PROFILE_UID).asText())
                .set("Namespace vision", "metadata: {annotations: {%s: renamed}}", WellKnown.IMPORT)
                .reconcile("renamed");

        assertThat(cluster.readiness("renamed")).startsWith("Provisioned");
        assertThat(cluster.objectsIn("vision"))
                .containsExactlyInAnyOrderElementsOf(objects)
                .allMatch(object -> cluster.get(object)
                        .at("/metadata/labels")
                        .path(WellKnown.PROFILE)
                        .asText()
                        .equals("renamed"));
    }

    @Test
    void releasingAProfileThatCouldNotTakeItBackCallsTheDeletionOff() {
        cluster.set(PROFILE, SPEC, OWNER)
                .set(PROFILE, "spec: {resourceQuotaSpec: {hard: {pods: lots}}}")
                .reconcile("vision");
        assertThat(cluster.readiness("vision")).startsWith("InvalidSpec");

        cluster.execute(new ProfilePlanner(cluster.view()).planRelease(Profile.read(cluster.get(PROFILE)), false));

        assertThat(PendingDeletion.deadlineOf(LiveResource.of(Kinds.NAMESPACE, cluster.get("Namespace vision"))))
                .isEmpty();
    }

    @Test
    void withoutItsLabelItIsKeptAndNeedsConsent() {
        cluster.set("Namespace vision", "metadata: {labels: {%s: null}}", WellKnown.PROFILE)
                .at("2031-01-01T00:00:00Z");
        assertThat(PendingDeletion.isDue(
                        LiveResource.of(Kinds.NAMESPACE, cluster.get("Namespace vision")), cluster.view()))
                .isFalse();

        cluster.set(PROFILE, "spec: {owner: %s}", OWNER).reconcile("vision");

        assertThat(cluster.readiness("vision")).startsWith("NamespaceConflict");
    }

    @Test
    void anEditBeforeTheStatusTellsOfTheFormerTermsEndsNone() {
        cluster.set(PROFILE, SPEC, OWNER).reconcile("vision");

        cluster.set(PROFILE, "{status: {conditions: null}, spec: {expiresAt: '2099-01-01T00:00:00Z'}}")
                .reconcile("vision");
        assertThat(cluster.get(PROFILE).at("/status/expiresAt").asText()).startsWith("2030");

        cluster.set(PROFILE, "spec: {expiresAt: '2098-01-01T00:00:00Z'}").reconcile("vision");
        assertThat(cluster.get(PROFILE).at("/status/expiresAt").asText()).startsWith("2098");
    }
}
