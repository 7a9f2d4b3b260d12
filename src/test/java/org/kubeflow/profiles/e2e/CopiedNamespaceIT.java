package org.kubeflow.profiles.e2e;

import static org.assertj.core.api.Assertions.assertThat;
import static org.kubeflow.profiles.harness.Kind.NAMESPACE;
import static org.kubeflow.profiles.harness.Kind.PROFILE;

import com.fasterxml.jackson.databind.node.ObjectNode;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.kubeflow.profiles.harness.Api;
import org.kubeflow.profiles.harness.AuditLog;

/** A restore under another name copies a namespace's labels and annotations, which prove nothing about the copy. */
class CopiedNamespaceIT extends NamespaceSuite {
    @Override
    protected void startOperator() {
        operator.set("namespace.import-by-owner", "true")
                .set("namespace.allow-user-defined", "true")
                .start();
    }

    @Test
    void aProfileCreatedAgainGetsANewNamespaceAndNeverDeletesTheCopy() {
        provision("lab");
        UserData copy = copy("lab", "lab-copy", true);
        profiles.delete("lab");
        api.awaitGone(NAMESPACE, "lab");
        AuditLog audit = installation.audit();

        provision("lab");
        assertThat(namespaceOf("lab")).isEqualTo("lab");
        profiles.delete("lab");

        copy.assertIntact();
        assertThat(writesTo("lab-copy", audit)).isEmpty();
    }

    @Test
    void aProfileWithoutAStatusDoesNotTakeTheCopyForItsOwn() {
        for (boolean recordsName : List.of(true, false)) {
            String name = "forgetful-" + recordsName;
            provision(name);
            UserData copy = copy(name, "a-copy-of-" + name, recordsName);
            operator.stop();
            api.request("PATCH", PROFILE.path(name) + "/status", Api.MERGE_PATCH, "{\"status\":null}");
            api.delete(NAMESPACE, name);
            api.awaitGone(NAMESPACE, name);
            api.delete(PROFILE, name);

            operator.start();

            api.awaitGone(PROFILE, name);
            copy.assertIntact();
        }
    }

    @Test
    void aCopyOfANamespaceThatRecordsNoNameNeedsConsent() {
        provision("older");
        UserData copy = copy("older", "older-copy", false);
        profiles.delete("older");
        api.awaitGone(NAMESPACE, "older");

        profiles.create("older", ADA);
        String message = profiles.awaitReason("older", "NamespaceConflict");
        assertThat(hasAccess(ADA, "older-copy")).isFalse();
        followAdvice(message);

        assertThat(namespaceOf("older")).isEqualTo("older-copy");
        assertThat(policyOf("older")).isEqualTo("Retain");
        profiles.delete("older");
        copy.assertIntact();
    }

    @Test
    void theOriginalIsFoundAmongItsCopies() {
        provision("original");
        copy("original", "copy-with-name", true);
        copy("original", "copy-without-name", false);
        api.delete(PROFILE, "original", "Orphan");
        api.awaitGone(PROFILE, "original");

        profiles.create("original", ADA);

        assertThat(namespaceOf("original")).isEqualTo("original");
        assertThat(policyOf("original")).isEqualTo("Delete");
    }

    @Test
    void aCopiedOwnerIsNoConsentAndACopiedUidHoldsNothing() {
        provision("source");
        copy("source", "clone", true);

        profiles.create("clone", ADA);
        assertThat(profiles.awaitReason("clone", "NamespaceConflict"))
                .contains("written on source")
                .doesNotContain("belongs to");
        profiles.delete("clone");
        cluster.cli().run("import", "clone", "--owner", BOB).orThrow();

        assertThat(policyOf("clone")).isEqualTo("Retain");
        assertThat(annotation("clone", OURS + "namespace-name")).isEqualTo("clone");
        assertThat(annotation("clone", OURS + "created-by")).isEmpty();
        assertThat(namespaceOf("source")).isEqualTo("source");
    }

    private void provision(String name) {
        profiles.create(name, ADA);
        profiles.awaitReady(name);
    }

    /** @param recordsName false for the metadata that release 0.1.0 wrote */
    private UserData copy(String original, String name, boolean recordsName) {
        ObjectNode metadata = ((ObjectNode) metadataOf(original)).retain("labels", "annotations");
        if (!recordsName) {
            metadata.withObject("/annotations")
                    .remove(List.of(OURS + "namespace-name", OURS + "deletion-policy", OURS + "created-by"));
        }
        api.create(NAMESPACE, name, "metadata: %s", metadata);
        awaitNamespaceWatch();
        return UserData.putIn(api, name);
    }
}
