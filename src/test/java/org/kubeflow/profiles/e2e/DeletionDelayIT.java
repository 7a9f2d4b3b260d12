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
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;
import org.kubeflow.profiles.harness.Addon;
import org.kubeflow.profiles.harness.ProfileClasses;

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
}
