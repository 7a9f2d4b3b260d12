package org.kubeflow.profiles.e2e;

import static org.assertj.core.api.Assertions.assertThat;
import static org.kubeflow.profiles.harness.Eventually.eventually;
import static org.kubeflow.profiles.harness.Kind.NAMESPACE;

import java.util.List;
import org.junit.jupiter.api.Test;
import org.kubeflow.profiles.harness.AuditLog;
import org.kubeflow.profiles.harness.Overlay;
import org.kubeflow.profiles.harness.Subject;

/** The overlay in which administrators make the namespaces, and the operator may neither create nor delete one. */
class PreCreatedIT extends NamespaceSuite {
    @Override
    protected Overlay overlay() {
        return Overlay.PRE_CREATED;
    }

    @Override
    protected void startOperator() {
        operator.set("namespace.template", "<username>-dev").start();
    }

    @Test
    void aMissingNamespaceComesWithTheCommandsThatMakeIt() {
        Subject account = installation.account();
        assertThat(account.can("create", "namespaces", "")).isFalse();
        assertThat(account.can("delete", "namespaces", "")).isFalse();

        profiles.create("waiting", "wen");
        followAdvice(profiles.awaitReason("waiting", "NamespaceMissing"));
        assertThat(namespaceOf("waiting")).isEqualTo("wen-dev");
        assertThat(policyOf("waiting")).isEqualTo("Retain");
        awaitAccess("wen", "wen-dev");

        UserData data = UserData.putIn(api, "wen-dev");
        profiles.delete("waiting");
        assertNoAccess("wen", "wen-dev");
        data.assertIntact();

        // Naming the owner was consent once, and is not after a release.
        profiles.create("waiting", "wen");
        profiles.awaitReason("waiting", "NamespaceConflict");
    }

    @Test
    void chesMarksFindANamespaceForOneProfileOnly() {
        applyExample("namespaces/pre-created");
        assertThat(namespaceOf("lin")).isEqualTo("lin-che-x7k2p9");
        profiles.create("lin-again", "lin@example.test");
        assertThat(profiles.awaitReason("lin-again", "NamespaceMissing")).contains("lin-at-example-test-dev");

        api.create(
                NAMESPACE,
                "lin-che-second",
                "metadata: {labels: {%s}, annotations: {che.eclipse.org/username: lin@example.test}}",
                "app.kubernetes.io/part-of: che.eclipse.org, app.kubernetes.io/component: workspaces-namespace");
        assertThat(namespaceOf("lin-again")).isEqualTo("lin-che-second");
    }

    @Test
    void aMatchingNameIsNoConsent() {
        api.create(NAMESPACE, "noor-dev", "{}");
        AuditLog audit = installation.audit();
        profiles.create("noor", "noor");
        profiles.awaitReason("noor", "NamespaceConflict");
        assertThat(writesTo("noor-dev", audit)).isEmpty();

        api.patch(NAMESPACE, "noor-dev", "metadata: {annotations: {owner: noor}}");
        assertThat(namespaceOf("noor")).isEqualTo("noor-dev");
    }

    @Test
    void deleteIsNotAllowedAndDeletesNothing() {
        api.create(NAMESPACE, "dee-dev", "metadata: {annotations: {owner: dee}}");
        profiles.create("dee", "dee");
        UserData data = UserData.putIn(api, namespaceOf("dee"));
        profiles.edit("dee", "deletionPolicy: Delete");
        assertThat(profiles.awaitReason("dee", "NotAllowed")).contains("spec.deletionPolicy");
        profiles.delete("dee");
        data.assertIntact();
    }

    @Test
    void ofProfilesThatRaceToImportExactlyOneWins() {
        List<String> racers = List.of("ray-a", "ray-b", "ray-c", "ray-d");
        racers.forEach(
                racer -> profiles.create(racer, "ray", "contributors: [{kind: User, name: %s, role: view}]", racer));
        racers.forEach(racer -> profiles.awaitReason(racer, "NamespaceMissing"));
        api.create(NAMESPACE, "ray-dev", "metadata: {annotations: {owner: ray}}");

        eventually(() -> assertThat(racers)
                .map(racer -> profiles.condition(racer, "Ready").path("message").asText())
                .filteredOn(message -> message.contains("ray-1-dev does not exist"))
                .hasSize(3));
        String winner =
                metadataOf("ray-dev").path("labels").path(OURS + "profile").asText();
        assertThat(namespaceOf(winner)).isEqualTo("ray-dev");
        awaitAccess(winner, "ray-dev");
        assertThat(racers).filteredOn(racer -> hasAccess(racer, "ray-dev")).containsExactly(winner);
    }
}
