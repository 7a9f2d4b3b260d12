package org.kubeflow.profiles.e2e;

import static org.assertj.core.api.Assertions.assertThat;
import static org.kubeflow.profiles.harness.Eventually.eventually;
import static org.kubeflow.profiles.harness.Kind.AUTHORIZATION_POLICY;
import static org.kubeflow.profiles.harness.Kind.CONFIG_MAP;
import static org.kubeflow.profiles.harness.Kind.NAMESPACE;
import static org.kubeflow.profiles.harness.Kind.RESOURCE_QUOTA;
import static org.kubeflow.profiles.harness.Kind.ROLE_BINDING;
import static org.kubeflow.profiles.harness.Kind.SERVICE_ACCOUNT;

import java.time.Duration;
import java.util.List;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.kubeflow.profiles.harness.Addon;
import org.kubeflow.profiles.harness.Api;
import org.kubeflow.profiles.harness.AuditEvent;
import org.kubeflow.profiles.harness.AuditLog;
import org.kubeflow.profiles.harness.Eventually;
import org.kubeflow.profiles.harness.Json;
import org.kubeflow.profiles.harness.Kind;
import org.kubeflow.profiles.harness.ProfileClasses;
import org.kubeflow.profiles.harness.Webhook;

/** Webhooks that hang or change what is written, and controllers that undo it. */
class MeddlingIT extends NamespaceSuite {
    private static final int DEFAULT_TIMEOUT = 10;
    private static final String PENDING = "profile_operator_revocation_pending_seconds";

    private ProfileClasses classes;

    @Override
    protected List<Addon> addons() {
        return List.of(Addon.ISTIO);
    }

    @BeforeAll
    void allowContent() {
        classes = new ProfileClasses(api);
        installation.grant(
                "content",
                "rules: [{apiGroups: ['', apps], resources: [configmaps, deployments], verbs: [get, list, watch, create, patch, delete]}]");
    }

    @Test
    void accessEndsWhileEveryWorkerHangs() {
        classes.create("slow", "resources: [{object: {apiVersion: v1, kind: ConfigMap, metadata: {name: slow}}}]");
        classes.awaitReason("slow", "Provisioned");
        List<String> waiting =
                IntStream.range(0, 10).mapToObj(i -> "waiting-" + i).toList();
        List<String> all =
                Stream.concat(waiting.stream(), Stream.of("unrelated")).toList();
        all.forEach(name -> provision(name, "{}"));

        try (var webhook = new Webhook(cluster, CONFIG_MAP, "request.name == 'slow'", 30, Webhook.hang())) {
            waiting.forEach(name -> profiles.edit(name, "className: slow"));
            eventually(() -> assertThat(webhook.waiting()).isEqualTo(8));

            all.forEach(name -> profiles.setOwner(name, BOB));

            all.forEach(name -> awaitNoAccess(ADA, name));
            assertThat(List.of(webhook.calls(), webhook.waiting()))
                    .as("the same writes still hang")
                    .containsOnly(8);
        }
        all.forEach(profiles::awaitReady);
        all.forEach(name -> assertNoAccess(ADA, name));
    }

    @Test
    void aWriteOutlastsAWebhookThatFailsOpenAndIsReportedOnlyOnceStored() {
        provision("patient", "{}");
        try (var webhook =
                new Webhook(cluster, ROLE_BINDING, "request.namespace == 'patient'", DEFAULT_TIMEOUT, Webhook.hang())) {
            profiles.setOwner("patient", BOB);

            eventually(() -> assertThat(webhook.waiting()).isPositive());
            assertThat(profiles.events("patient")).noneMatch(event -> event.contains("OwnerChanged"));
            eventually(() -> assertThat(operator.metrics().sum(PENDING)).isPositive());
            profiles.awaitReady("patient");
            assertNoAccess(ADA, "patient");
            eventually(() -> assertThat(profiles.events("patient")).anyMatch(event -> event.contains("OwnerChanged")));
            eventually(() -> assertThat(operator.metrics().sum(PENDING)).isZero());
        }
    }

    @Test
    void aQuotaThatIsStoredOtherwiseIsReportedUntilTheWebhookGoes() {
        try (var webhook = new Webhook(
                cluster,
                RESOURCE_QUOTA,
                "request.namespace == 'lowered'",
                DEFAULT_TIMEOUT,
                Webhook.mutate("[{op: replace, path: /spec/hard/cpu, value: '2'}]"))) {
            profiles.create("lowered", ADA, "resourceQuotaSpec: {hard: {cpu: '8'}}");

            assertThat(profiles.awaitReason("lowered", "ApplyFailed"))
                    .contains("kf-resource-quota", "mutating admission");
            awaitAccess(ADA, "lowered");
            assertThat(webhook.calls()).isLessThan(4);
        }
        profiles.awaitReady("lowered");
        assertThat(api.text(RESOURCE_QUOTA, "lowered/kf-resource-quota", "/spec/hard/cpu"))
                .isEqualTo("8");
    }

    @ParameterizedTest
    @CsvSource({"on-update, request.operation == 'UPDATE', Provisioned", "always, true, ApplyFailed"})
    void aFormerOwnerWhomAWebhookPutsBackLosesTheBinding(String name, String when, String reason) {
        provision(name, "{}");
        try (var webhook = new Webhook(
                cluster,
                ROLE_BINDING,
                "request.namespace == '%s' && %s".formatted(name, when),
                DEFAULT_TIMEOUT,
                Webhook.mutate("[{op: add, path: /subjects/-, value: {kind: User, name: %s}}]".formatted(ADA)))) {
            profiles.setOwner(name, BOB);

            profiles.awaitReason(name, reason);
            assertNoAccess(ADA, name);
            assertThat(webhook.calls()).isPositive();
        }
    }

    @Test
    void aWebhookThatWidensBindingsLetsNobodyInAgainAfterARestartOrWithANewBinding() {
        try (var webhook = new Webhook(
                cluster,
                ROLE_BINDING,
                "request.namespace == 'widened'",
                DEFAULT_TIMEOUT,
                Webhook.mutate("[{op: add, path: /subjects/-, value: {kind: User, name: stranger@example.test}}]"))) {
            profiles.create("widened", ADA);
            profiles.awaitReason("widened", "ApplyFailed");
            operator.kill();
            AuditLog audit = installation.audit();

            operator.start();
            profiles.edit("widened", "contributors: [{kind: User, name: %s, role: edit}]", BOB);
            profiles.awaitObserved("widened");

            assertThat(audit.requests().stream()
                            .filter(request -> request.verb().equals("create"))
                            .map(AuditEvent::uri)
                            .filter(uri -> uri.contains("/widened/rolebindings")))
                    .isNotEmpty()
                    .allMatch(uri -> uri.contains("dryRun=All"));
            assertThat(webhook.calls()).isPositive();
        }

        profiles.edit("widened", "contributors: []");
        profiles.awaitReady("widened");
    }

    @Test
    void anObjectThatAnotherControllerSetsBackIsRepairedSeldomAndAGuardrailOften() {
        classes.create("contested", """
                maxQuota: {cpu: '8'}
                resources:
                - object:
                    apiVersion: apps/v1
                    kind: Deployment
                    metadata: {name: agent}
                    spec:
                      selector: {matchLabels: {app: agent}}
                      template: {metadata: {labels: {app: agent}}, spec: {containers: [{name: main, image: ours}]}}
                """);
        classes.awaitReason("contested", "Provisioned");
        provision("fought", "className: contested");
        AuditLog audit = installation.audit();

        Eventually.await("twelve repairs of the guardrail")
                .pollInterval(Duration.ofMillis(100))
                .until(() -> {
                    api.request(
                            "PATCH",
                            Kind.DEPLOYMENT.path("fought/agent") + "?fieldManager=image-trigger",
                            "application/json-patch+json",
                            Json.yaml("[{op: replace, path: /spec/template/spec/containers/0/image, value: theirs}]")
                                    .toString());
                    api.patch(RESOURCE_QUOTA, "fought/profile-max-quota", "spec: {hard: {cpu: '99'}}");
                    return writesOf("resourcequotas", audit) >= 12
                            && profiles.condition("fought", "Ready").toString().contains("image-trigger");
                });

        assertThat(writesOf("deployments", audit)).isLessThan(9);
        profiles.awaitReady("fought");
        assertThat(api.text(Kind.DEPLOYMENT, "fought/agent", "/spec/template/spec/containers/0/image"))
                .isEqualTo("ours");
    }

    @Test
    void aHangingWriteToAPolicyHoldsUpNoBindingOfTheSameProfile() {
        provision("meshed", "contributors: [{kind: User, name: cy, role: admin}]");
        try (var webhook =
                new Webhook(cluster, AUTHORIZATION_POLICY, "request.namespace == 'meshed'", 30, Webhook.hang())) {
            profiles.edit("meshed", "{owner: {name: %s}, contributors: null}", BOB);

            Stream.of(ADA, "cy").forEach(user -> awaitNoAccess(user, "meshed"));
            eventually(() -> assertThat(webhook.waiting()).isPositive());
            api.awaitGone(AUTHORIZATION_POLICY, "meshed/user-cy-clusterrole-admin");
            eventually(() ->
                    assertThat(webhook.waiting()).as("no write has given up").isEqualTo(webhook.calls()));
        }
        profiles.awaitReady("meshed");
    }

    @Test
    void aLabelOrAnAnnotationThatIsStoredOtherwiseIsReported() {
        classes.create("labelled", "namespace: {labels: {tier: restricted}}");
        try (var onNamespaces = new Webhook(
                        cluster,
                        NAMESPACE,
                        "object.metadata.name == 'relabelled'",
                        DEFAULT_TIMEOUT,
                        Webhook.mutate("[{op: add, path: /metadata/labels/tier, value: open}]"));
                var onAccounts = new Webhook(
                        cluster,
                        SERVICE_ACCOUNT,
                        "request.namespace == 'relabelled' && object.metadata.name == 'default-editor'",
                        DEFAULT_TIMEOUT,
                        Webhook.mutate("[{op: add, path: /metadata/annotations, value: {}}]"))) {
            profiles.create(
                    "relabelled",
                    ADA,
                    "{className: labelled, plugins: [{kind: WorkloadIdentity, spec: {gcpServiceAccount: a@b.iam.gserviceaccount.com}}]}");

            assertThat(profiles.awaitReason("relabelled", "ApplyFailed"))
                    .contains("store Namespace relabelled", "store ServiceAccount default-editor");
            assertThat(onNamespaces.calls() + onAccounts.calls()).isLessThan(10);
        }
        profiles.awaitReady("relabelled");
    }

    @Test
    void aFightOverTheNamespaceIsSlowedDownAndReported() {
        provision("disputed", "{}");

        Eventually.await("the report").until(() -> {
            api.request(
                    "PATCH",
                    NAMESPACE.path("disputed") + "?fieldManager=rival",
                    Api.MERGE_PATCH,
                    "{\"metadata\":{\"annotations\":{\"owner\":\"nobody\"}}}");
            return profiles.condition("disputed", "Ready").toString().contains("rival");
        });

        eventually(() -> assertThat(annotation("disputed", "owner")).isEqualTo(ADA));
        profiles.awaitReady("disputed");
    }

    private static long writesOf(String resource, AuditLog audit) {
        return writesTo("fought", audit).stream()
                .filter(write -> write.resource().equals(resource) && write.code() == 200)
                .count();
    }

    private void provision(String name, String spec) {
        profiles.create(name, ADA, spec);
        profiles.awaitReady(name);
    }
}
