package org.kubeflow.profiles.plan;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.kubeflow.profiles.api.WellKnown;
import org.kubeflow.profiles.controller.InMemoryCluster;
import org.kubeflow.profiles.desired.Step;

/** What becomes of the namespace of a deleted Profile. */
class DeletionPlanTest {
    private static final String PROFILE = "Profile vision";

    @ParameterizedTest
    @CsvSource(delimiter = '|', quoteCharacter = '`', textBlock = """
            ``                             | ``     | ``     | false | DELETE
            ``                             | ``     | ``     | true  | RELEASE
            ``                             | Delete | ``     | true  | DELETE
            ``                             | Retain | ``     | false | RELEASE
            ``                             | ``     | Retain | false | RELEASE
            ``                             | Delete | Retain | false | DELETE
            ``                             | ``     | Delete | true  | RELEASE
            deletion-policy=Retain         | ``     | ``     | false | RELEASE
            deletion-policy=Retain         | ``     | Delete | false | DELETE
            olm=true                       | ``     | ``     | false | DELETE
            namespace.strategy=pre-created | ``     | Delete | true  | RELEASE
            """)
    void thePolicyDecides(
            String settings, String own, String ofClass, boolean imported, NamespaceCleanup.Disposition expected) {
        var cluster = new InMemoryCluster(settings)
                .set("ProfileClass team", "spec: {deletionPolicy: %s}", ofClass.isEmpty() ? null : ofClass)
                .set(
                        PROFILE,
                        "spec: {owner: {kind: User, name: ada}, className: team, deletionPolicy: %s}",
                        own.isEmpty() ? null : own);
        if (imported) {
            cluster.set("Namespace vision", "metadata: {annotations: {%s: vision}}", WellKnown.IMPORT);
        }
        cluster.reconcile("vision");

        assertDeletion(cluster, expected);
    }

    /** Each change comes after the last reconciliation. In the patch, ~ stands for our prefix. */
    @ParameterizedTest
    @CsvSource(delimiter = '|', quoteCharacter = '`', textBlock = """
            Profile vision   | spec: {deletionPolicy: Retain}               | RELEASE
            Profile vision   | spec: {deletionPolicy: Keep}                 | RELEASE
            Profile vision   | metadata: {annotations: {~release: namespace}} | RELEASE
            Profile vision   | metadata: {annotations: {~release: keep-objects}} | UNLABEL
            Profile vision   | metadata: {finalizers: [profile-finalizer, orphan]} | ORPHAN
            Profile vision   | metadata: {creationTimestamp: '2025-01-01T00:00:00Z', deletionTimestamp: '2025-02-01T00:00:00Z'} | ORPHAN
            Profile vision   | status: {deletionPolicy: Retain}             | RELEASE
            Namespace vision | metadata: {annotations: {~deletion-policy: Retain}} | RELEASE
            Namespace vision | metadata: {annotations: {~former-owner: bob}} | RELEASE
            Namespace vision | metadata: {labels: {by-hand: x}}             | DELETE
            """)
    void doubtKeepsTheNamespace(String object, String patch, NamespaceCleanup.Disposition expected) {
        InMemoryCluster cluster = provisioned().set(object, patch.replace("~", WellKnown.PREFIX));
        if (!cluster.get(PROFILE).at("/metadata/deletionTimestamp").isMissingNode()) {
            assertDisposition(cluster, expected);
        } else {
            assertDeletion(cluster, expected);
        }
    }

    /** The pattern picks the objects that have lost their owner reference. */
    @ParameterizedTest
    @CsvSource(delimiter = '|', quoteCharacter = '`', textBlock = """
            nothing                       | profile-finalizer                     | DELETE
            ConfigMap .*                  | profile-finalizer                     | DELETE
            .*/default-viewer             | profile-finalizer                     | RELEASE
            RoleBinding .*/namespaceAdmin | profile-finalizer                     | RELEASE
            .*                            | profile-finalizer                     | ORPHAN
            .*                            | profile-finalizer, foregroundDeletion | RELEASE
            """)
    void orphaningIsToldFromTheObjects(String stripped, String finalizers, NamespaceCleanup.Disposition expected) {
        InMemoryCluster cluster = provisioned()
                .set(PROFILE, "metadata: {finalizers: [%s]}", finalizers)
                .set("ConfigMap vision/users-copy", "metadata: {labels: {%s: vision}}", WellKnown.PROFILE);
        cluster.objectsIn("vision").stream()
                .filter(object -> object.matches(stripped))
                .forEach(object -> cluster.set(object, "metadata: {ownerReferences: null}"));

        assertDeletion(cluster, expected);
    }

    @Test
    void lookalikesAreNoEvidenceHoweverMany() {
        InMemoryCluster cluster = provisioned();
        for (int i = 0; i < 50; i++) {
            cluster.set(
                    "ServiceAccount vision/forged-" + i,
                    "metadata: {labels: {%s: vision, %s: %s}, annotations: {%s: any}}",
                    WellKnown.PROFILE,
                    WellKnown.MANAGED_BY,
                    WellKnown.OPERATOR,
                    WellKnown.CLASS);
        }

        assertDeletion(cluster, NamespaceCleanup.Disposition.DELETE);
    }

    @Test
    void aTenantWhoStripsAllThatTheyMayKeepsTheDataButNeitherAccessNorFreedomFromTheQuota() {
        InMemoryCluster cluster = provisioned().set(PROFILE, "spec: {resourceQuotaSpec: {hard: {cpu: '8'}}}");
        cluster.reconcile("vision");
        cluster.objectsIn("vision").stream()
                .filter(object -> !object.startsWith("ResourceQuota"))
                .forEach(object -> cluster.set(object, "metadata: {ownerReferences: null}"));

        assertDeletion(cluster, NamespaceCleanup.Disposition.RELEASE);
        assertThat(cluster.get("ResourceQuota vision/kf-resource-quota")
                        .at("/spec/hard/cpu")
                        .asText())
                .isEqualTo("8");
    }

    @Test
    void theNamespaceAndTheFinalizerWaitForARefusedRevocation() {
        InMemoryCluster cluster = provisioned()
                .set("RoleBinding vision/namespaceAdmin", "metadata: {finalizers: [stay]}")
                .delete(PROFILE)
                .refuse("delete RoleBinding namespaceAdmin");

        assertThat(cluster.reconcile("vision"))
                .contains("delete RoleBinding default-editor")
                .noneMatch(write -> write.matches(".* (Namespace|Profile) .*"));
    }

    @Test
    void aRefusedRevocationIsNotLeftToACollectorThatAnotherOwnerHoldsOff() {
        InMemoryCluster cluster = provisioned();
        String binding = "RoleBinding vision/namespaceAdmin";
        cluster.set(
                        binding,
                        "metadata: {ownerReferences: [%s, {apiVersion: example.test/v1, kind: Unknown, name: x, uid: x}]}",
                        cluster.get(binding).at("/metadata/ownerReferences/0"))
                .delete(PROFILE)
                .refuse("delete RoleBinding namespaceAdmin")
                .reconcile("vision");

        assertThat(cluster.exists(PROFILE)).isTrue();
    }

    @Test
    void aReleaseThatStopsHalfwayGoesOnAsARelease() {
        InMemoryCluster cluster = provisioned()
                .set("ServiceAccount vision/default-viewer", "metadata: {ownerReferences: null}")
                .delete(PROFILE);
        cluster.refuse("patch ServiceAccount default-viewer").reconcile("vision");

        assertDisposition(cluster.refuse(""), NamespaceCleanup.Disposition.RELEASE);
    }

    @Test
    void aDoubtOutlastsTheObjectThatRaisedIt() {
        InMemoryCluster cluster = provisioned()
                .set("RoleBinding vision/default-viewer", "metadata: {ownerReferences: null}")
                .delete(PROFILE);
        ProfilePlan plan = cluster.plan("vision");
        cluster.execute(plan, action -> action.step() != Step.NAMESPACE);
        assertThat(cluster.exists("RoleBinding vision/default-viewer")).isFalse();

        assertDisposition(cluster, NamespaceCleanup.Disposition.RELEASE);
    }

    /** The garbage collector takes the guardrails before the plan is made, or before it is executed. */
    @ParameterizedTest
    @CsvSource({".*/default-viewer, true", ".*/default-viewer, false", "(ServiceAccount|RoleBinding) .*, true"})
    void noDoubtRidsATenantOfTheClassesGuardrails(String stripped, boolean collectedEarly) {
        List<String> guardrails =
                List.of("ResourceQuota vision/profile-max-quota", "NetworkPolicy vision/profile-isolation");
        InMemoryCluster cluster = provisioned()
                .set("ProfileClass team", "spec: {maxQuota: {pods: '2'}, networkIsolation: true}")
                .set(PROFILE, "spec: {className: team}");
        cluster.reconcile("vision");
        cluster.objectsIn("vision").stream()
                .filter(object -> object.matches(stripped))
                .forEach(object -> cluster.set(object, "metadata: {ownerReferences: null}"));
        cluster.delete(PROFILE);
        guardrails.stream().filter(object -> collectedEarly).forEach(cluster::delete);
        ProfilePlan plan = cluster.plan("vision");
        guardrails.forEach(cluster::delete);

        cluster.execute(plan);

        assertThat(cluster.exists(PROFILE)).isFalse();
        assertThat(guardrails)
                .allMatch(object -> cluster.exists(object)
                        && !cluster.get(object).path("metadata").has("ownerReferences"));
    }

    @ParameterizedTest
    @CsvSource({"create .*, false", "nothing, true"})
    void aGuardrailThatIsRefusedOrIsGoingHoldsUpNoDeletionInDoubt(String refused, boolean restored) {
        String ceiling = "ResourceQuota vision/profile-max-quota";
        InMemoryCluster cluster = provisioned()
                .set("ProfileClass team", "spec: {maxQuota: {pods: '2'}}")
                .set(PROFILE, "spec: {className: team}");
        cluster.reconcile("vision");
        cluster.set("ServiceAccount vision/default-viewer", "metadata: {ownerReferences: null}")
                .set(ceiling, "metadata: {finalizers: [foregroundDeletion]}")
                .delete(ceiling);

        cluster.delete(PROFILE).refuse(refused).reconcile("vision");

        assertThat(cluster.exists(PROFILE)).isFalse();
        assertThat(cluster.exists(ceiling)
                        && !cluster.get(ceiling).path("metadata").has("deletionTimestamp"))
                .isEqualTo(restored);
    }

    @Test
    void accessEndsThoughADoubtCannotBeRecorded() {
        InMemoryCluster cluster =
                provisioned().set("ServiceAccount vision/default-viewer", "metadata: {ownerReferences: null}");

        cluster.delete(PROFILE).refuse("patch Namespace .*").reconcile("vision");

        assertThat(cluster.accessTo("vision")).doesNotContain("ada");
        assertThat(cluster.exists("ServiceAccount vision/default-editor")).isTrue();
    }

    private static InMemoryCluster provisioned() {
        var cluster = new InMemoryCluster("").set(PROFILE, "spec: {owner: {kind: User, name: ada}}");
        cluster.reconcile("vision");
        return cluster;
    }

    private static void assertDeletion(InMemoryCluster cluster, NamespaceCleanup.Disposition expected) {
        assertDisposition(cluster.delete(PROFILE), expected);
    }

    private static void assertDisposition(InMemoryCluster cluster, NamespaceCleanup.Disposition expected) {
        ProfilePlan plan = cluster.plan("vision");
        cluster.execute(plan);

        assertThat(plan.cleanup().orElseThrow().disposition()).isEqualTo(expected);
        assertThat(cluster.exists("Namespace vision")).isEqualTo(expected != NamespaceCleanup.Disposition.DELETE);
        assertThat(cluster.accessTo("vision").contains("ada"))
                .isEqualTo(expected == NamespaceCleanup.Disposition.ORPHAN
                        || expected == NamespaceCleanup.Disposition.UNLABEL);
    }
}
