package org.kubeflow.profiles.e2e;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.within;
import static org.kubeflow.profiles.harness.Eventually.consistently;
import static org.kubeflow.profiles.harness.Eventually.eventually;
import static org.kubeflow.profiles.harness.Kind.CONFIG_MAP;
import static org.kubeflow.profiles.harness.Kind.NAMESPACE;
import static org.kubeflow.profiles.harness.Kind.PROFILE;
import static org.kubeflow.profiles.harness.Kind.RESOURCE_QUOTA;
import static org.kubeflow.profiles.harness.Kind.ROLE_BINDING;
import static org.kubeflow.profiles.harness.Kind.SERVICE_ACCOUNT;

import com.fasterxml.jackson.databind.JsonNode;
import java.time.Duration;
import java.time.Instant;
import java.time.temporal.ChronoUnit;
import java.util.List;
import java.util.Locale;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;
import org.kubeflow.profiles.harness.Addon;
import org.kubeflow.profiles.harness.Api;
import org.kubeflow.profiles.harness.Json;
import org.kubeflow.profiles.harness.Kind;
import org.kubeflow.profiles.harness.ProfileClasses;
import org.kubeflow.profiles.harness.Webhook;

/** The undo for a deletion. */
class DeletionDelayIT extends NamespaceSuite {
    @Override
    protected List<Addon> addons() {
        return List.of(Addon.ISTIO);
    }

    @Override
    protected void startOperator() {
        operator.set("deletion-delay", null).start();
    }

    @ParameterizedTest
    @ValueSource(strings = {"Background", "Foreground"})
    void accessEndsAndTheNamespaceComesBackWhole(String propagation) {
        String name = propagation.toLowerCase(Locale.ROOT);
        String spec = "{resourceQuotaSpec: {hard: {pods: '3'}}, contributors: [{kind: User, name: %s, role: edit}]}"
                .formatted(BOB);
        profiles.create(name, ADA, spec);
        profiles.awaitReady(name);
        api.create(CONFIG_MAP, name + "/results", "data: {a: b}");
        String uid = metadataOf(name).path("uid").asText();
        List<String> bindings = api.names(ROLE_BINDING, name);

        api.delete(PROFILE, name, propagation);
        api.awaitGone(PROFILE, name);

        assertNoAccess(ADA, name);
        assertNoAccess(BOB, name);
        assertThat(metadataOf(name).has("ownerReferences")).isFalse();
        consistently(Duration.ofSeconds(2), () -> {
            assertThat(isGoing(name)).isFalse();
            assertThat(api.text(RESOURCE_QUOTA, name + "/kf-resource-quota", "/spec/hard/pods"))
                    .isEqualTo("3");
        });
        assertThat(cluster.cli().run("pending").orThrow()).contains(name);
        assertThat(Instant.parse(deadlineOf(name)))
                .isCloseTo(Instant.now().plus(Duration.ofDays(7)), within(5, ChronoUnit.MINUTES));
        assertThat(api.names(SERVICE_ACCOUNT, name)).contains("default-editor", "default-viewer");
        eventually(
                () -> assertThat(profiles.events(name)).anyMatch(event -> event.startsWith("Warning DeletionPending")));

        profiles.create(name, ADA, spec);
        profiles.awaitReady(name);
        assertThat(metadataOf(name).path("uid").asText()).isEqualTo(uid);
        assertThat(api.exists(CONFIG_MAP, name + "/results")).isTrue();
        assertThat(api.names(ROLE_BINDING, name)).isEqualTo(bindings);
        assertThat(policyOf(name)).isEqualTo("Delete");
        assertThat(cluster.cli().run("pending").orThrow()).doesNotContain(name);
    }

    @ParameterizedTest
    @CsvSource({"crowded-out, Background, true", "shut-out, Foreground, true", "left-out, Orphan, false"})
    void aProfileThatCameBackWithoutRoomIsDeletedAsAsked(String name, String propagation, boolean pending) {
        new ProfileClasses(api).create(name, "{maxQuota: {pods: '9'}, budget: {hard: {pods: '4'}}}");
        String spec = "{className: %s, resourceQuotaSpec: {hard: {pods: '8'}}}";
        profiles.create(name, ADA);
        profiles.awaitReady(name);
        profiles.edit(name, spec, name);
        profiles.awaitReason(name, "BudgetExceeded");
        profiles.delete(name);
        profiles.create(name, ADA, spec, name);
        profiles.awaitReason(name, "BudgetExceeded");
        eventually(() -> assertThat(annotation(name, OURS + "pending-deletion")).isEmpty());
        assertThat(api.get(SERVICE_ACCOUNT, name + "/default-editor").at("/metadata/ownerReferences"))
                .isEmpty();

        api.delete(PROFILE, name, propagation);
        api.awaitGone(PROFILE, name);

        assertThat(!annotation(name, OURS + "pending-deletion").isEmpty()).isEqualTo(pending);
        assertThat(api.exists(SERVICE_ACCOUNT, name + "/default-editor")).isTrue();
    }

    @Test
    void anUnseenDeletionKeepsItsDeadlineThoughAccessEndsBeforeThatIsRecorded() {
        profiles.create("unrecorded", ADA);
        profiles.awaitReady("unrecorded");
        operator.stop();
        api.delete(PROFILE, "unrecorded");

        try (var refusing = new Webhook(cluster, Kind.NAMESPACE, "true", 5, Webhook.refuse())) {

            operator.start();
            api.awaitGone(ROLE_BINDING, "unrecorded/namespaceAdmin");
            eventually(() -> assertThat(profiles.condition("unrecorded", "Ready")
                            .path("message")
                            .asText())
                    .contains("webhook"));
            operator.kill();
        }
        operator.start();

        api.awaitGone(PROFILE, "unrecorded");
        assertThat(deadlineOf("unrecorded")).isNotEmpty();
    }

    /** A locked namespace has no owner's binding that could show the next process how the deletion began. */
    @Test
    void aLockedNamespaceGetsItsDeadlineAfterARestartHalfway() {
        profiles.create("shut", ADA, "locked: true");
        profiles.awaitReason("shut", "Locked");

        try (var refusing = new Webhook(cluster, NAMESPACE, "true", 5, Webhook.refuse())) {
            api.delete(PROFILE, "shut");
            awaitDeletionStart("shut", "Plain");
            operator.kill();
        }
        assertThat(annotation("shut", OURS + "pending-deletion")).isEmpty();
        operator.start();

        api.awaitGone(PROFILE, "shut");
        assertThat(deadlineOf("shut")).isNotEmpty();
    }

    @Test
    void anOrphanedNamespaceStaysOpenAfterARestartHalfway() {
        profiles.create("let-go", ADA);
        profiles.awaitReady("let-go");
        String dropsOurFinalizer =
                "!has(object.metadata.finalizers) || !('profile-finalizer' in object.metadata.finalizers)";

        try (var refusing = new Webhook(cluster, PROFILE, dropsOurFinalizer, 5, Webhook.refuse())) {
            api.delete(PROFILE, "let-go", "Orphan");
            awaitDeletionStart("let-go", "Orphan");
            awaitOrphaned("let-go");
            operator.kill();
        }
        operator.start();

        api.awaitGone(PROFILE, "let-go");
        assertThat(hasAccess(ADA, "let-go")).isTrue();
        assertThat(annotation("let-go", OURS + "pending-deletion")).isEmpty();
    }

    @Test
    void aDeletionStartFromABackupGivesALaterDeletionNoDeadline() {
        profiles.create("restored", ADA);
        profiles.awaitReady("restored");
        api.request(
                "PATCH",
                PROFILE.path("restored") + "/status",
                Api.MERGE_PATCH,
                "{\"status\":{\"deletionStart\":\"Plain\"}}");
        awaitDeletionStart("restored", "");

        operator.stop();
        api.delete(PROFILE, "restored", "Orphan");
        awaitOrphaned("restored");
        operator.start();

        api.awaitGone(PROFILE, "restored");
        assertThat(deadlineOf("restored")).isEmpty();
    }

    @Test
    void aWebhookThatHoldsTheStatusDoesNotKeepADeletedProfileOpen() {
        profiles.create("held", ADA);
        profiles.awaitReady("held");
        var status = new Kind(PROFILE.apiVersion(), PROFILE.name(), "profiles/status");

        try (var hanging = new Webhook(cluster, status, "true", 30, Webhook.hang())) {
            api.delete(PROFILE, "held");

            // Before the webhook's own timeout could have let anything through.
            eventually(
                    Duration.ofSeconds(25),
                    () -> assertThat(api.exists(ROLE_BINDING, "held/namespaceAdmin"))
                            .isFalse());
        }

        api.awaitGone(PROFILE, "held");
        assertThat(annotation("held", OURS + "pending-deletion")).contains("deadline");
    }

    @Test
    void anotherOwnerNeedsAnImport() {
        profiles.create("handed-on", ADA, "contributors: [{kind: User, name: %s, role: admin}]", ADA);
        profiles.awaitReady("handed-on");
        profiles.delete("handed-on");

        profiles.create("handed-on", BOB);
        profiles.awaitReason("handed-on", "NamespaceConflict");
        assertNoAccess(BOB, "handed-on");
        profiles.delete("handed-on");

        cluster.cli().run("import", "handed-on", "--owner", BOB).orThrow();
        profiles.awaitReady("handed-on");
        awaitAccess(BOB, "handed-on");
        assertNoAccess(ADA, "handed-on");
        assertThat(annotation("handed-on", OURS + "pending-deletion")).isEmpty();
    }

    @Test
    void anImportBringsTheSpecBackAndCanBeRunAgain() {
        new ProfileClasses(api).create("modest", "resourceQuotaSpec: {hard: {pods: '4'}}");
        profiles.create(
                "whole",
                ADA,
                "{className: modest, resourceQuotaSpec: {hard: {pods: 40}}, imagePullSecrets: [{name: registry}], contributors: [{kind: User, name: %s, role: edit}]}",
                BOB);
        profiles.awaitReady("whole");
        profiles.delete("whole");
        assertThat(cluster.cli()
                        .run("usage", "--by", "class", "-o", "csv")
                        .orThrow()
                        .lines())
                .contains("modest,pods,40,0,1");

        for (int run = 0; run < 2; run++) {
            cluster.cli().run("import", "whole").orThrow();
            profiles.awaitReady("whole");
        }

        awaitAccess(BOB, "whole");
        assertThat(api.list(RESOURCE_QUOTA, "whole"))
                .singleElement()
                .extracting(quota -> quota.at("/spec/hard/pods").asInt())
                .isEqualTo(40);
        assertThat(api.get(SERVICE_ACCOUNT, "whole/default-editor").toString()).contains("registry");
        assertThat(profiles.get("whole").at("/status/className").asText()).isEqualTo("modest");
    }

    @Test
    void deletingAndCreatingAgainEscapesNoLockClassOrBudget() {
        new ProfileClasses(api).create("single", "{maxQuota: {pods: '2'}, budget: {maxProfiles: 1}}");
        profiles.create("confined", ADA, "{className: single, locked: true}");
        profiles.awaitReason("confined", "Locked");
        profiles.delete("confined");
        profiles.create("next", BOB, "className: single");
        profiles.awaitReason("next", "BudgetExceeded");

        profiles.create("confined", ADA);
        assertThat(profiles.awaitReason("confined", "NamespaceConflict"))
                .contains("spec.className single, spec.locked true");
        assertNoAccess(ADA, "confined");
        profiles.edit("confined", "{className: single, locked: true}");
        profiles.awaitReason("confined", "Locked");
        assertNoAccess(ADA, "confined");
        assertThat(profiles.get("confined").at("/status/className").asText()).isEqualTo("single");

        profiles.edit("confined", "locked: false");
        profiles.awaitReady("confined");
        awaitAccess(ADA, "confined");
    }

    @Test
    void theDeadlineOutlastsARestartAndNoCopyInheritsIt() {
        operator.set("deletion-delay", "8s").restart();
        profiles.create("doomed", ADA);
        profiles.awaitReady("doomed");
        profiles.delete("doomed");
        JsonNode metadata = metadataOf("doomed");
        api.create(
                NAMESPACE,
                "copy",
                "metadata: {labels: %s, annotations: %s}",
                metadata.path("labels"),
                metadata.path("annotations"));
        operator.set("deletion-delay", null).restart();

        eventually(() -> assertThat(isGoing("doomed")).isTrue());
        consistently(Duration.ofSeconds(2), () -> assertThat(isGoing("copy")).isFalse());
        assertThat(profiles.events("doomed")).anyMatch(event -> event.contains("NamespaceDeleted"));
    }

    @Test
    void aTenantWhoStripsEveryReferenceFakesNoOrphanDeletion() {
        profiles.create("sly", ADA, "resourceQuotaSpec: {hard: {pods: '3'}}");
        profiles.awaitReady("sly");
        profiles.edit("sly", "suspend: true");
        profiles.awaitObserved("sly");
        Stream.of(ROLE_BINDING, SERVICE_ACCOUNT)
                .forEach(kind -> api.names(kind, "sly")
                        .forEach(name -> api.patch(kind, "sly/" + name, "metadata: {ownerReferences: null}")));

        profiles.delete("sly");

        assertNoAccess(ADA, "sly");
        assertThat(api.exists(RESOURCE_QUOTA, "sly/kf-resource-quota")).isTrue();
    }

    @Test
    void anOrphanDeletionThatNobodySawClosesTheNamespaceAndSetsNoDeadline() {
        profiles.create("unseen", ADA);
        profiles.awaitReady("unseen");
        operator.stop();
        api.delete(PROFILE, "unseen", "Orphan");
        awaitOrphaned("unseen");

        operator.start();
        api.awaitGone(PROFILE, "unseen");

        assertNoAccess(ADA, "unseen");
        assertThat(deadlineOf("unseen")).isEmpty();
        assertThat(cluster.cli().run("pending").orThrow()).contains("unseen");

        cluster.cli().run("release", "unseen").orThrow();

        assertThat(metadataOf("unseen").path("labels").has(OURS + "profile")).isFalse();
        assertThat(api.names(RESOURCE_QUOTA, "unseen")).isEmpty();
    }

    @Test
    void aRealOrphanDeletionKeepsEverything() {
        profiles.create("orphaned", ADA);
        profiles.awaitReady("orphaned");

        api.delete(PROFILE, "orphaned", "Orphan");
        api.awaitGone(PROFILE, "orphaned");

        assertThat(hasAccess(ADA, "orphaned")).isTrue();
        assertThat(annotation("orphaned", OURS + "pending-deletion")).isEmpty();
    }

    private void awaitDeletionStart(String name, String start) {
        eventually(() ->
                assertThat(api.text(PROFILE, name, "/status/deletionStart")).isEqualTo(start));
    }

    private void awaitOrphaned(String name) {
        eventually(
                () -> assertThat(profiles.get(name).at("/metadata/finalizers").toString())
                        .doesNotContain("orphan"));
    }

    /** Fails for a namespace that is not pending deletion. */
    private String deadlineOf(String namespace) {
        String record = annotation(namespace, OURS + "pending-deletion");
        assertThat(record).isNotEmpty();
        return Json.parse(record).path("deadline").asText("");
    }
}
