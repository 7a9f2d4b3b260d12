package org.kubeflow.profiles.e2e;

import static org.assertj.core.api.Assertions.assertThat;
import static org.kubeflow.profiles.harness.Eventually.eventually;
import static org.kubeflow.profiles.harness.Kind.CONFIG_MAP;
import static org.kubeflow.profiles.harness.Kind.NETWORK_POLICY;
import static org.kubeflow.profiles.harness.Kind.RESOURCE_QUOTA;
import static org.kubeflow.profiles.harness.Kind.ROLE_BINDING;

import com.fasterxml.jackson.databind.JsonNode;
import java.util.List;
import java.util.Map;
import java.util.concurrent.atomic.AtomicInteger;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;
import org.kubeflow.profiles.harness.Fault;
import org.kubeflow.profiles.harness.FaultProxy;
import org.kubeflow.profiles.harness.Json;
import org.kubeflow.profiles.harness.Kind;
import org.kubeflow.profiles.harness.ProfileClasses;

/** A part of a Profile that cannot be done holds up no other. The server here enforces quotas. */
class FailingAloneIT extends NamespaceSuite {
    private static final String KIM = "kim@example.test";
    private static final String LEE = "lee@example.test";
    private static final String NETWORK_POLICIES = "count/networkpolicies.networking.k8s.io";

    private ProfileClasses classes;
    private FaultProxy proxy;

    @Override
    protected void startOperator() {
        classes = new ProfileClasses(api);
        cluster.controlPlane().enforceQuotas();
        cluster.restartControllers();
        installation.grant("class-content", """
                rules:
                - apiGroups: ["", apps, networking.k8s.io]
                  resources: [configmaps, deployments, networkpolicies, podtemplates, services]
                  verbs: [get, list, watch, create, patch, delete]
                """);
        proxy = cluster.newProxy();
        operator.through(proxy).set("namespace.allowed-keys", "tier").start();
    }

    @Test
    void aMissingSourceHoldsUpOnlyItsCopy() {
        api.create(CONFIG_MAP, installation.namespace() + "/ca", "data: {pem: first}");
        classes.create("copying", "{maxQuota: {cpu: '8'}, copies: [{kind: ConfigMap, name: ca}]}");
        provision("veteran", "copying");

        api.delete(CONFIG_MAP, installation.namespace() + "/ca");
        profiles.awaitReason("veteran", "InvalidSpec");
        api.delete(RESOURCE_QUOTA, "veteran/profile-max-quota");
        profiles.setOwner("veteran", BOB);
        profiles.create("newcomer", KIM, "className: copying");

        for (String name : List.of("veteran", "newcomer")) {
            assertThat(profiles.awaitReason(name, "InvalidSpec"))
                    .endsWith("ConfigMap ca is not in the operator's namespace; create it there");
            api.awaitPresent(RESOURCE_QUOTA, name + "/profile-max-quota");
        }
        assertNoAccess(ADA, "veteran");
        awaitAccess(BOB, "veteran");
        awaitAccess(KIM, "newcomer");
        assertThat(api.text(CONFIG_MAP, "veteran/ca", "/data/pem")).isEqualTo("first");
    }

    @Test
    void anInvalidSpecSwitchesNoGuardrailOff() {
        classes.create("guarded", "{networkIsolation: true, maxQuota: {cpu: '8'}}");
        provision("sly", "guarded");

        profiles.edit("sly", "serviceAccounts: [{name: root, clusterRoles: [cluster-admin]}]");
        profiles.awaitReason("sly", "NotAllowed");
        api.delete(NETWORK_POLICY, "sly/profile-isolation");
        classes.edit("guarded", "maxQuota: {cpu: '2'}");

        api.awaitPresent(NETWORK_POLICY, "sly/profile-isolation");
        eventually(() -> assertThat(api.text(RESOURCE_QUOTA, "sly/profile-max-quota", "/spec/hard/cpu"))
                .isEqualTo("2"));
        assertThat(cluster.account("sly", "root").can("get", "secrets", "sly")).isFalse();

        profiles.edit("sly", "className: absent");
        eventually(
                () -> assertThat(profiles.condition("sly", "Ready").toString()).contains("no ProfileClass absent"));
        api.delete(NETWORK_POLICY, "sly/profile-isolation");
        api.awaitPresent(NETWORK_POLICY, "sly/profile-isolation");
    }

    @Test
    void noQuotaOfTheProfilesOwnKeepsAGuardrailOut() {
        classes.create("isolated", "networkIsolation: true");
        provision("counting", "isolated");

        profiles.edit("counting", "resourceQuotaSpec: {hard: {pods: '3', %s: '0'}}", NETWORK_POLICIES);
        assertThat(profiles.awaitReason("counting", "NotAllowed")).contains(NETWORK_POLICIES, "give 1 or more");
        api.delete(NETWORK_POLICY, "counting/profile-isolation");

        api.awaitPresent(NETWORK_POLICY, "counting/profile-isolation");
        assertThat(api.get(RESOURCE_QUOTA, "counting/kf-resource-quota").at("/spec/hard"))
                .isEqualTo(Json.yaml("pods: '3'"));
    }

    @Test
    void aTenantsObjectsThatKeepAGuardrailOutAreReported() {
        classes.create("later-isolated", "resourceQuotaSpec: {hard: {%s: '1'}}".formatted(NETWORK_POLICIES));
        provision("crowded", "later-isolated");
        eventually(() -> assertThat(
                        api.get(RESOURCE_QUOTA, "crowded/kf-resource-quota").at("/status/used"))
                .isNotEmpty());
        api.create(NETWORK_POLICY, "crowded/theirs", "spec: {podSelector: {}, ingress: [{}]}");

        classes.edit("later-isolated", "networkIsolation: true");

        assertThat(profiles.awaitReason("crowded", "ApplyFailed"))
                .contains("The guardrail profile-isolation is not in force", "delete one of them");
        assertThat(api.names(NETWORK_POLICY, "crowded")).containsExactly("theirs");
    }

    /** One edit asks for a write in every step, so each case covers every pair that has the refused step in it. */
    @ParameterizedTest
    @ValueSource(strings = {"revoke", "namespace", "guardrails", "access", "content"})
    void aRefusedStepHoldsUpNoOther(String step) {
        String name = "refused-" + step;
        classes.create(
                name + "-before", "resources: [{object: {apiVersion: v1, kind: ConfigMap, metadata: {name: old}}}]");
        classes.create(
                name + "-after",
                "{maxQuota: {cpu: '8'}, resources: [{object: {apiVersion: v1, kind: ConfigMap, metadata: {name: new}}}]}");
        profiles.create(
                name, ADA, "{className: %s-before, contributors: [{kind: User, name: %s, role: edit}]}", name, KIM);
        profiles.awaitReady(name);
        String refused = Map.of(
                        "revoke",
                        "DELETE .*/rolebindings/.*",
                        "namespace",
                        "PATCH .*/" + name,
                        "guardrails",
                        "POST .*/resourcequotas",
                        "access",
                        "POST .*/rolebindings",
                        "content",
                        "POST .*/configmaps")
                .get(step);

        try (Fault refusal = proxy.fail(
                call -> call.path().contains("/namespaces/" + name)
                        && (call.method() + " " + call.path()).matches(refused),
                422,
                FaultProxy.ALWAYS)) {
            profiles.edit(
                    name,
                    "{className: %s-after, namespace: {labels: {tier: gold}}, contributors: [{kind: User, name: %s, role: edit}]}",
                    name,
                    LEE);
            profiles.awaitReason(name, "ApplyFailed");

            String bindings = api.list(ROLE_BINDING, name).toString();
            assertThat(refusal.hits()).isPositive();
            assertThat(Map.of(
                            "revoke", !bindings.contains(KIM),
                            "namespace", metadataOf(name).path("labels").has("tier"),
                            "guardrails", api.exists(RESOURCE_QUOTA, name + "/profile-max-quota"),
                            "access", bindings.contains(LEE),
                            "content", api.exists(CONFIG_MAP, name + "/new"),
                            "pruning", !api.exists(CONFIG_MAP, name + "/old")))
                    .allSatisfy((each, done) -> assertThat(done).as(each).isEqualTo(!each.equals(step)));
        }
    }

    @Test
    void whatAClassNoLongerSetsGoesAtAnyDepthAndWhatOthersAddedStays() {
        String spec = """
                resources:
                - object:
                    apiVersion: apps/v1
                    kind: Deployment
                    metadata: {name: agent}
                    spec:
                      selector: {matchLabels: {app: agent}}
                      template:
                        metadata: {labels: {app: agent}}
                        spec: {tolerations: [%s], containers: [{name: main, image: agent, %s}]}
                """;
        classes.create("agents", spec.formatted("{key: first, operator: Exists}", """
                args: [--verbose], env: [{name: OURS, value: x}], securityContext: {runAsNonRoot: true}, \
                readinessProbe: {httpGet: {port: 80}}"""));
        provision("deployed", "agents");
        api.request(
                "PATCH",
                Kind.DEPLOYMENT.path("deployed/agent"),
                "application/json-patch+json",
                Json.yaml("""
                - {op: add, path: /spec/template/spec/tolerations/-, value: {key: theirs, operator: Exists}}
                - {op: add, path: /spec/template/spec/containers/0/env/-, value: {name: THEIRS, value: z}}
                - {op: add, path: /spec/template/spec/containers/0/workingDir, value: /theirs}
                - {op: add, path: /spec/template/spec/containers/0, value: {name: sidecar, image: theirs}}
                """).toString());

        classes.edit("agents", spec.formatted("{key: second, operator: Exists}", "tty: true"));
        classes.awaitCounts("agents", 1, 1);

        JsonNode pod = api.get(Kind.DEPLOYMENT, "deployed/agent").at("/spec/template/spec");
        assertThat(pod.path("tolerations").findValuesAsText("key")).containsExactlyInAnyOrder("theirs", "second");
        assertThat(pod.path("containers").findValuesAsText("name")).containsExactly("sidecar", "main", "THEIRS");
        assertThat(pod.at("/containers/1").fieldNames())
                .toIterable()
                .contains("tty", "workingDir")
                .doesNotContain("args", "securityContext", "readinessProbe");
    }

    @Test
    void whatAClassDroppedGoesAlsoFromAnObjectOfFormat1() {
        String spec = """
            resources:
            - object: {apiVersion: v1, kind: PodTemplate, metadata: {name: job},
                       template: {spec: {containers: [{name: main, image: job, %s}]}}}
            """;
        Kind kind = Kind.of("v1", "PodTemplate");
        classes.create("older", spec.formatted("args: [--verbose], securityContext: {runAsNonRoot: true}"));
        provision("upgraded", "older");
        operator.stop();
        // Format 1 records no list items, so only the server's managedFields tell what was ours.
        api.patch(
                kind,
                "upgraded/job",
                "metadata: {annotations: {%smanaged-fields: '%s'}}",
                OURS,
                "{\"template\":{\"spec\":{\"containers\":{}}}}");
        api.request(
                "PATCH",
                kind.path("upgraded/job"),
                "application/strategic-merge-patch+json",
                Json.yaml("template: {spec: {containers: [{name: main, workingDir: /theirs}]}}")
                        .toString());

        classes.edit("older", spec.formatted("tty: true"));
        operator.start();
        classes.awaitCounts("older", 1, 1);

        assertThat(api.get(kind, "upgraded/job")
                        .at("/template/spec/containers/0")
                        .fieldNames())
                .toIterable()
                .contains("tty", "workingDir")
                .doesNotContain("args", "securityContext");
    }

    @Test
    void anInformerThatIsSlowToStartHoldsUpNoProfile() {
        classes.create("templates", """
                resources:
                - object: {apiVersion: v1, kind: Service, metadata: {name: web}, spec: {ports: [{port: 80}]}}
                """);
        var hungUp = new AtomicInteger();
        try (Fault slowList = proxy.stall(call -> call.path().equals("/api/v1/services"), 1, hungUp)) {
            provision("patient", "templates");

            assertThat(api.exists(Kind.of("v1", "Service"), "patient/web")).isTrue();
            assertThat(slowList.hits()).isEqualTo(1);
            assertThat(hungUp).as("the list is still unanswered").hasValue(0);
        }
    }

    private void provision(String name, String className) {
        profiles.create(name, ADA, "className: %s", className);
        profiles.awaitReady(name);
    }
}
