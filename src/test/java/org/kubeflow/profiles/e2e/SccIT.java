package org.kubeflow.profiles.e2e;

import static org.assertj.core.api.Assertions.assertThat;
import static org.kubeflow.profiles.harness.Eventually.consistently;
import static org.kubeflow.profiles.harness.Eventually.eventually;
import static org.kubeflow.profiles.harness.FaultProxy.ALWAYS;
import static org.kubeflow.profiles.harness.Json.yaml;
import static org.kubeflow.profiles.harness.Kind.CLUSTER_ROLE;
import static org.kubeflow.profiles.harness.Kind.NAMESPACE;
import static org.kubeflow.profiles.harness.Kind.PROFILE;
import static org.kubeflow.profiles.harness.Kind.ROLE;
import static org.kubeflow.profiles.harness.Kind.ROLE_BINDING;
import static org.kubeflow.profiles.harness.Kind.SCC;
import static org.kubeflow.profiles.harness.Kind.SERVICE_ACCOUNT;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.function.Predicate;
import java.util.stream.Stream;
import org.junit.jupiter.api.MethodOrderer;
import org.junit.jupiter.api.Order;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.TestMethodOrder;
import org.kubeflow.profiles.harness.Addon;
import org.kubeflow.profiles.harness.AuditLog;
import org.kubeflow.profiles.harness.Call;
import org.kubeflow.profiles.harness.Fault;
import org.kubeflow.profiles.harness.FaultProxy;
import org.kubeflow.profiles.harness.Kind;
import org.kubeflow.profiles.harness.OperatorSuite;
import org.kubeflow.profiles.harness.Overlay;
import org.kubeflow.profiles.harness.ProfileClasses;

/** SCC requests under the openshift overlay. The cluster starts without the SCC API, and gains it in the first test. */
@TestMethodOrder(MethodOrderer.OrderAnnotation.class)
class SccIT extends OperatorSuite {
    private static final String ADA = "ada@example.test";
    private static final String EDITOR = "default-editor";
    private static final Duration TWO_SWEEPS = Duration.ofMillis(2500);

    private FaultProxy proxy;

    @Override
    protected Overlay overlay() {
        return Overlay.OPENSHIFT;
    }

    @Override
    protected void startOperator() {
        proxy = cluster.newProxy();
        operator.through(proxy)
                .set("scc.uid-range", "100-5000")
                .set("leader-election.enabled", "false")
                .start();
    }

    @Test
    @Order(1)
    void aRequestIsSkippedUntilTheApiIsServed() {
        AuditLog audit = installation.audit();
        create("early", "{name: nonroot-v2}");
        profiles.awaitReady("early");
        assertThat(profiles.condition("early", "SecurityContextConstraints").toString())
                .contains("SccApiNotServed", "nonroot-v2 is skipped");
        assertThat(mayUse("early", EDITOR, "nonroot-v2")).isFalse();

        cluster.add(Addon.SCC);
        api.delete(CLUSTER_ROLE, "system:openshift:scc:restricted-v2");
        eventually(() -> {
            assertThat(mayUse("early", EDITOR, "nonroot-v2")).isTrue();
            assertThat(profiles.condition("early", "SecurityContextConstraints"))
                    .isEmpty();
        });

        profiles.create("other", ADA);
        profiles.awaitReady("other");
        assertThat(audit.requests()).noneMatch(request -> request.resource().equals(SCC.plural()));
        assertThat(generated()).isEmpty();
    }

    @Test
    @Order(2)
    void theExampleGrantsUseToTheNamedAccountsAloneUntilItIsWithdrawn() {
        List<JsonNode> builtIn = api.list(SCC, "");
        AuditLog audit = installation.audit();
        cluster.kubectl("apply", "-f", "examples/scc.yaml");
        profiles.awaitReady("build");

        eventually(() -> assertThat(mayUse("build", "nexus", "profile-uid-200")).isTrue());
        eventually(() -> assertThat(mayUse("build", EDITOR, "nonroot-v2")).isTrue());
        assertThat(mayUse("build", EDITOR, "profile-uid-200")).isFalse();
        assertThat(mayUse("build", "nexus", "nonroot-v2")).isFalse();
        assertThat(mayUse("build", "nexus", "anyuid")).isFalse();
        assertThat(mayUse("other", "nexus", "profile-uid-200")).isFalse();
        assertThat(cluster.account("build", "nexus").can("use", resource(), "other", "profile-uid-200"))
                .isFalse();
        assertThat(api.get(CLUSTER_ROLE, "profile-uid-200").path("rules")).isEqualTo(yaml("""
                - {verbs: [use], apiGroups: [security.openshift.io], resources: [securitycontextconstraints],
                   resourceNames: [profile-uid-200]}
                """));
        assertThat(body("profile-uid-200")).isEqualTo(yaml("""
                allowHostDirVolumePlugin: false
                allowHostIPC: false
                allowHostNetwork: false
                allowHostPID: false
                allowHostPorts: false
                allowPrivilegeEscalation: false
                allowPrivilegedContainer: false
                allowedCapabilities: [NET_BIND_SERVICE]
                allowedFlexVolumes: []
                allowedUnsafeSysctls: []
                defaultAddCapabilities: []
                defaultAllowPrivilegeEscalation: false
                forbiddenSysctls: []
                fsGroup: {type: MustRunAs, ranges: [{min: 200, max: 200}]}
                groups: []
                priority: null
                readOnlyRootFilesystem: false
                requiredDropCapabilities: [ALL]
                runAsUser: {type: MustRunAs, uid: 200}
                seLinuxContext: {type: MustRunAs}
                seccompProfiles: [runtime/default]
                supplementalGroups: {type: RunAsAny}
                userNamespaceLevel: AllowHostLevel
                users: []
                volumes: [configMap, csi, downwardAPI, emptyDir, ephemeral, persistentVolumeClaim, projected, secret]
                """));
        eventually(() -> assertThat(managedSccs()).isEqualTo(1));

        profiles.edit("build", "securityContextConstraints: null");
        profiles.awaitReady("build");
        eventually(() -> {
            assertThat(mayUse("build", "nexus", "profile-uid-200")).isFalse();
            assertThat(mayUse("build", EDITOR, "nonroot-v2")).isFalse();
            assertThat(generated()).isEmpty();
            assertThat(managedSccs()).isZero();
        });
        assertThat(api.list(SCC, "")).isEqualTo(builtIn);
        assertThat(audit.writes()).noneMatch(write -> write.resource().equals("clusterrolebindings"));
    }

    @Test
    @Order(3)
    void aSupersededDefaultClassKeepsNoSccAlive() {
        var classes = new ProfileClasses(api);
        classes.create("older", "securityContextConstraints: [{runAsUser: 300}]");
        classes.create("newer", "{}");
        classes.setDefault("older", true);
        eventually(() -> assertInForce("other", 300));

        classes.setDefault("newer", true);
        awaitSwept(300);
    }

    @Test
    void repeatedRequestsAddUpAndNeedNoAccountAndNoRoleToExist() {
        create("several", """
                {name: restricted-v2, serviceAccounts: [default]}, {name: restricted-v2, serviceAccounts: [later]}""");
        profiles.awaitReady("several");
        assertThat(api.exists(ROLE, "several/profile:scc:restricted-v2")).isTrue();
        assertThat(api.exists(SERVICE_ACCOUNT, "several/later")).isFalse();
        eventually(
                () -> assertThat(mayUse("several", "default", "restricted-v2")).isTrue());
        eventually(() -> assertThat(mayUse("several", "later", "restricted-v2")).isTrue());
        assertThat(mayUse("several", EDITOR, "restricted-v2")).isFalse();

        profiles.edit("several", "securityContextConstraints: []");
        profiles.awaitReady("several");
        assertThat(api.names(ROLE, "several")).isEmpty();
    }

    @Test
    void whatTheSettingsDoNotAllowIsRefusedBeforeAnyWrite() {
        Map<String, String> requests =
                Map.of("root", "{runAsUser: 0}", "high", "{runAsUser: 5001}", "any", "{name: anyuid}");
        requests.forEach(this::create);
        assertThat(profiles.awaitReason("root", "NotAllowed")).contains("[0].runAsUser", "scc.uid-range");
        assertThat(profiles.awaitReason("high", "NotAllowed")).contains("UID 5001", "100-5000");
        assertThat(profiles.awaitReason("any", "NotAllowed")).contains("anyuid", "scc.allowed");
        assertThat(api.names(NAMESPACE, "")).doesNotContainAnyElementsOf(requests.keySet());
        assertThat(api.names(SCC, "")).doesNotContain("profile-uid-0", "profile-uid-5001");
    }

    @Test
    void aStrangersSccOfTheSameNameIsNeitherGrantedNorTouched() {
        JsonNode foreign = api.create(SCC, "profile-uid-400", "%s", body("anyuid"));
        create("clash", "{runAsUser: 400}");
        assertThat(profiles.awaitReason("clash", "ApplyFailed"))
                .contains("profile-uid-400 exists and was not made by the operator");
        assertThat(mayUse("clash", EDITOR, "profile-uid-400")).isFalse();

        profiles.delete("clash");
        consistently(
                TWO_SWEEPS, () -> assertThat(api.get(SCC, "profile-uid-400")).isEqualTo(foreign));
        api.delete(SCC, "profile-uid-400");
    }

    @Test
    void aSharedSccGoesWithItsLastUserAndNotBefore() {
        new ProfileClasses(api).create("fixed-uid", "securityContextConstraints: [{runAsUser: 500}]");
        create("first", "{runAsUser: 500}");
        profiles.create("by-class", ADA, "className: fixed-uid");
        profiles.awaitReady("first");
        profiles.awaitReady("by-class");
        String uid = api.text(SCC, "profile-uid-500", "/metadata/uid");

        profiles.delete("first");
        consistently(
                TWO_SWEEPS,
                () -> assertThat(api.text(SCC, "profile-uid-500", "/metadata/uid"))
                        .isEqualTo(uid));
        eventually(
                () -> assertThat(mayUse("by-class", EDITOR, "profile-uid-500")).isTrue());

        profiles.delete("by-class");
        awaitSwept(500);
    }

    @Test
    void aProfileWithoutANamespaceKeepsNoSccAliveAndGetsOneWithItsNamespace() {
        create("leaving", "{runAsUser: 550}");
        profiles.awaitReady("leaving");
        api.create(NAMESPACE, "occupied", "{}");
        create("occupied", "{runAsUser: 550}");
        profiles.awaitReason("occupied", "NamespaceConflict");

        profiles.delete("leaving");
        awaitSwept(550);

        consentToImport("occupied");
        eventually(() -> assertInForce("occupied", 550));
    }

    /** Until the import ends, the status names no namespace and no binding names the SCC. */
    @Test
    void anSccIsNotSweptWhileItsProfileImportsItsNamespace() {
        api.create(NAMESPACE, "slow-import", "{}");
        create("slow-import", "{runAsUser: 560}");
        profiles.awaitReason("slow-import", "NamespaceConflict");

        AuditLog audit = installation.audit();
        Predicate<Call> bindingWrite = call ->
                call.isWrite() && call.isFor(ROLE_BINDING) && call.path().contains("/slow-import/");
        try (Fault held = proxy.delay(bindingWrite, TWO_SWEEPS, ALWAYS)) {
            consentToImport("slow-import");
            held.awaitHit();
            profiles.awaitReady("slow-import");
        }
        eventually(() -> assertInForce("slow-import", 560));
        assertThat(audit.writes())
                .filteredOn(write -> write.name().equals("profile-uid-560"))
                .isNotEmpty()
                .noneMatch(write -> write.verb().equals("delete"));
    }

    @Test
    void aProfileThatArrivesWhileTheLastOneLeavesKeepsItsScc() {
        create("relay-0", "{runAsUser: 600}");
        profiles.awaitReady("relay-0");
        List<Kind> deletions = List.of(CLUSTER_ROLE, SCC);
        for (int i = 0; i < deletions.size(); i++) {
            Kind kind = deletions.get(i);
            String arriving = "relay-" + (i + 1);
            String doomed = api.text(kind, "profile-uid-600", "/metadata/uid");
            Fault held = proxy.delay(deleting(kind, 600), Duration.ofSeconds(2), 1);
            profiles.delete("relay-" + i);
            held.awaitHit();
            create(arriving, "{runAsUser: 600}");
            eventually(() -> {
                assertThat(api.text(kind, "profile-uid-600", "/metadata/uid")).isNotEqualTo(doomed);
                assertInForce(arriving, 600);
            });
        }
    }

    @Test
    void driftIsRepairedAndOpenShiftsOwnAdditionsStay() {
        create("drift", "{runAsUser: 700}");
        profiles.awaitReady("drift");
        JsonNode desired = body("profile-uid-700");
        JsonNode rules = api.get(CLUSTER_ROLE, "profile-uid-700").path("rules");
        api.patch(NAMESPACE, "drift", "metadata: {annotations: {openshift.io/sa.scc.uid-range: 1000650000/10000}}");
        api.patch(SERVICE_ACCOUNT, "drift/" + EDITOR, "imagePullSecrets: [{name: default-editor-dockercfg-x}]");
        api.create(ROLE_BINDING, "drift/system:image-pullers", """
                roleRef: {apiGroup: rbac.authorization.k8s.io, kind: ClusterRole, name: view}
                subjects: [{kind: Group, name: "system:serviceaccounts:drift"}]
                """);

        api.patch(SCC, "profile-uid-700", "{allowHostPID: true, priority: 10, users: [kim], metadata: {labels: null}}");
        api.patch(CLUSTER_ROLE, "profile-uid-700", "rules: [{apiGroups: [''], resources: [pods], verbs: [get]}]");
        api.patch(
                ROLE_BINDING,
                "drift/profile:scc:profile-uid-700",
                "subjects: [{kind: ServiceAccount, name: default, namespace: drift}]");
        eventually(() -> {
            assertThat(body("profile-uid-700")).isEqualTo(desired);
            assertThat(api.get(CLUSTER_ROLE, "profile-uid-700").path("rules")).isEqualTo(rules);
            assertThat(mayUse("drift", "default", "profile-uid-700")).isFalse();
            // While the role is tampered with, the binding can only be deleted, and comes back after it.
            assertInForce("drift", 700);
        });

        api.delete(SCC, "profile-uid-700");
        api.delete(CLUSTER_ROLE, "profile-uid-700");
        api.delete(ROLE_BINDING, "drift/profile:scc:profile-uid-700");
        eventually(() -> assertInForce("drift", 700));

        profiles.setOwner("drift", "kim@example.test");
        profiles.awaitReady("drift");
        assertThat(api.get(NAMESPACE, "drift").at("/metadata/annotations").has("openshift.io/sa.scc.uid-range"))
                .isTrue();
        assertThat(api.get(SERVICE_ACCOUNT, "drift/" + EDITOR).path("imagePullSecrets"))
                .hasSize(1);
        assertThat(api.exists(ROLE_BINDING, "drift/system:image-pullers")).isTrue();
    }

    /** Each UID is stopped before another write, so that one kill stands for all the points at which one can come. */
    @Test
    void aKillBetweenAnyTwoWritesLeavesNothingAndAConvergedSccIsNotRewritten() {
        Stream.of(800, 801, 802, 803).forEach(uid -> create("uid-" + uid, "{runAsUser: " + uid + "}"));
        Stream.of(800, 801, 802, 803).forEach(uid -> profiles.awaitReady("uid-" + uid));

        for (Fault refusal : List.of(
                proxy.fail(deleting(CLUSTER_ROLE, 801), 503, ALWAYS), proxy.fail(deleting(SCC, 802), 503, ALWAYS))) {
            Stream.of("uid-801", "uid-802").forEach(name -> profiles.edit(name, "securityContextConstraints: []"));
            refusal.awaitHit();
        }
        stopBefore(call -> call.isFor(ROLE_BINDING) && call.path().contains("/uid-804/"), 804);
        stopBefore(call -> call.isFor(CLUSTER_ROLE), 805);
        create("uid-806", "{runAsUser: 806}");
        api.awaitPresent(SCC, "profile-uid-806");
        stopBefore(call -> call.isFor(SCC), 807);
        operator.kill();

        for (String removed : List.of("uid-803", "uid-806")) {
            api.patch(PROFILE, removed, "metadata: {finalizers: null}");
            profiles.delete(removed);
        }
        api.patch(SCC, "profile-uid-800", """
                {priority: 0, users: null, allowedFlexVolumes: null,
                 volumes: [secret, projected, persistentVolumeClaim, ephemeral, emptyDir, downwardAPI, csi, configMap]}
                """);
        proxy.clearFaults();
        AuditLog audit = installation.audit();
        operator.start();

        Stream.of(801, 802, 803, 806).forEach(this::awaitSwept);
        Stream.of(804, 805, 807).forEach(uid -> eventually(() -> assertInForce("uid-" + uid, uid)));
        profiles.setOwner("uid-800", "kim@example.test");
        profiles.awaitReady("uid-800");
        assertThat(audit.writes()).noneMatch(write -> write.name().endsWith("profile-uid-800"));
    }

    @Test
    void aNamespaceReleasedWithItsObjectsKeepsASharedScc() {
        Stream.of("released", "sharer").forEach(name -> create(name, "{runAsUser: 900}"));
        Stream.of("released", "sharer").forEach(profiles::awaitReady);

        cluster.cli().run("release", "released", "--keep-objects").orThrow();
        profiles.setOwner("sharer", "kim@example.test");
        profiles.awaitReady("sharer");
        profiles.delete("sharer");
        consistently(TWO_SWEEPS, () -> assertInForce("released", 900));
    }

    @Test
    @Order(Integer.MAX_VALUE)
    void releasingEverythingLeavesNoScc() {
        create("last", "{runAsUser: 1000}");
        profiles.awaitReady("last");
        operator.stop();

        cluster.cli().run("release", "--all").orThrow();
        assertThat(generated()).isEmpty();
        eventually(() -> assertThat(mayUse("last", EDITOR, "profile-uid-1000")).isFalse());
    }

    private void create(String name, String requests) {
        profiles.create(name, ADA, "securityContextConstraints: [%s]", requests);
    }

    private void consentToImport(String name) {
        api.patch(NAMESPACE, name, "metadata: {annotations: {profiles.kubeflow.org/import: '%s'}}", profiles.uid(name));
    }

    private void stopBefore(Predicate<Call> write, int uid) {
        Fault refusal = proxy.fail(write.and(Call::isWrite), 503, ALWAYS);
        create("uid-" + uid, "{runAsUser: " + uid + "}");
        refusal.awaitHit();
    }

    private static Predicate<Call> deleting(Kind kind, int uid) {
        return call -> call.method().equals("DELETE") && call.path().equals(kind.path("profile-uid-" + uid));
    }

    private void assertInForce(String namespace, int uid) {
        assertThat(api.exists(SCC, "profile-uid-" + uid)).isTrue();
        assertThat(mayUse(namespace, EDITOR, "profile-uid-" + uid)).isTrue();
    }

    private void awaitSwept(int uid) {
        eventually(() -> assertThat(generated()).doesNotContain("profile-uid-" + uid));
    }

    private boolean mayUse(String namespace, String account, String scc) {
        return cluster.account(namespace, account).can("use", resource(), namespace, scc);
    }

    private static String resource() {
        return SCC.plural() + ".security.openshift.io";
    }

    private JsonNode body(String scc) {
        return ((ObjectNode) api.get(SCC, scc)).without(List.of("apiVersion", "kind", "metadata"));
    }

    /** The names of the SCCs and the ClusterRoles that are made for a UID. */
    private List<String> generated() {
        return Stream.of(SCC, CLUSTER_ROLE)
                .flatMap(kind -> api.names(kind, "").stream())
                .filter(name -> name.startsWith("profile-uid-"))
                .toList();
    }

    private double managedSccs() {
        return operator.metrics().sum("profile_operator_managed_sccs");
    }
}
