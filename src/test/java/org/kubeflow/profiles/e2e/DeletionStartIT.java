package org.kubeflow.profiles.e2e;

import static org.assertj.core.api.Assertions.assertThat;
import static org.kubeflow.profiles.harness.Eventually.eventually;
import static org.kubeflow.profiles.harness.Kind.NAMESPACE;
import static org.kubeflow.profiles.harness.Kind.PROFILE;
import static org.kubeflow.profiles.harness.Kind.RESOURCE_QUOTA;
import static org.kubeflow.profiles.harness.Kind.ROLE_BINDING;
import static org.kubeflow.profiles.harness.Kind.SERVICE_ACCOUNT;

import java.time.Duration;
import java.util.List;
import java.util.function.Predicate;
import java.util.stream.Stream;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;
import org.kubeflow.profiles.harness.Addon;
import org.kubeflow.profiles.harness.Api;
import org.kubeflow.profiles.harness.Call;
import org.kubeflow.profiles.harness.Fault;
import org.kubeflow.profiles.harness.FaultProxy;
import org.kubeflow.profiles.harness.Kind;
import org.kubeflow.profiles.harness.Webhook;

/** What tells a plain deletion from an orphan deletion, across restarts and between threads. */
class DeletionStartIT extends NamespaceSuite {
    /** Long enough for a revocation to overtake the worker. */
    private static final Duration HELD = Duration.ofSeconds(10);

    private FaultProxy proxy;

    @Override
    protected List<Addon> addons() {
        return List.of(Addon.ISTIO);
    }

    @Override
    protected void startOperator() {
        proxy = cluster.newProxy();
        operator.through(proxy).set("deletion-delay", null).start();
    }

    @AfterEach
    void endFaults() {
        proxy.clearFaults();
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
    void aStatusThatWasWrittenLateDoesNotDropTheStart() {
        profiles.create("late", ADA);
        profiles.awaitReady("late");
        Predicate<Call> status = call -> call.isWrite() && call.path().endsWith("/profiles/late/status");
        proxy.fail(call -> call.isWrite() && call.isFor(NAMESPACE), 409, FaultProxy.ALWAYS);
        Fault held = proxy.delay(status, HELD, 1);
        profiles.edit("late", "resourceQuotaSpec: {hard: {pods: '3'}}");
        held.awaitHit();

        api.delete(PROFILE, "late");
        api.awaitGone(ROLE_BINDING, "late/namespaceAdmin");
        // The worker's next write shows that the late one has arrived.
        proxy.fail(status, 409, FaultProxy.ALWAYS).awaitHit();
        assertThat(operator.log()).contains("status of Profile late: it has changed since it was read");
        operator.kill();
        proxy.clearFaults();
        operator.start();

        api.awaitGone(PROFILE, "late");
        assertThat(deadlineOf("late")).isNotEmpty();
    }

    @Test
    void aSlowPlanDoesNotMistakeTheOperatorsOwnRevocationForOrphaning() {
        profiles.create("overtaken", ADA);
        profiles.awaitReady("overtaken");
        operator.stop();
        api.delete(PROFILE, "overtaken");
        Predicate<Call> proof =
                call -> call.method().equals("GET") && call.path().endsWith("/namespaceAdmin");
        proxy.delay(proof, HELD, 1);
        Fault refusing = proxy.fail(call -> call.isWrite() && call.isFor(NAMESPACE), 409, FaultProxy.ALWAYS);

        operator.start();
        api.awaitGone(ROLE_BINDING, "overtaken/namespaceAdmin");

        refusing.close();

        api.awaitGone(PROFILE, "overtaken");
        assertThat(deadlineOf("overtaken")).isNotEmpty();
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
}
