package org.kubeflow.profiles.e2e;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.kubeflow.profiles.harness.Eventually.eventually;
import static org.kubeflow.profiles.harness.Json.yaml;
import static org.kubeflow.profiles.harness.Kind.CLAIM;
import static org.kubeflow.profiles.harness.Kind.CONFIG_MAP;
import static org.kubeflow.profiles.harness.Kind.EVENT;
import static org.kubeflow.profiles.harness.Kind.LIMIT_RANGE;
import static org.kubeflow.profiles.harness.Kind.NAMESPACE;
import static org.kubeflow.profiles.harness.Kind.NETWORK_POLICY;
import static org.kubeflow.profiles.harness.Kind.PROFILE;
import static org.kubeflow.profiles.harness.Kind.PROFILE_CLASS;
import static org.kubeflow.profiles.harness.Kind.RESOURCE_QUOTA;
import static org.kubeflow.profiles.harness.Kind.ROLE_BINDING;
import static org.kubeflow.profiles.harness.Kind.SECRET;
import static org.kubeflow.profiles.harness.Kind.SERVICE_ACCOUNT;

import java.time.Duration;
import java.util.Base64;
import java.util.List;
import java.util.stream.IntStream;
import org.junit.jupiter.api.MethodOrderer;
import org.junit.jupiter.api.Order;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.TestMethodOrder;
import org.kubeflow.profiles.harness.Api;
import org.kubeflow.profiles.harness.AuditLog;
import org.kubeflow.profiles.harness.Fault;
import org.kubeflow.profiles.harness.FaultProxy;
import org.kubeflow.profiles.harness.Kind;
import org.kubeflow.profiles.harness.Metrics;
import org.kubeflow.profiles.harness.OperatorSuite;
import org.kubeflow.profiles.harness.ProfileClasses;
import org.kubeflow.profiles.harness.Result;

/** What a class puts in its namespaces, once the operator has the permissions. {@link MissingPermissionsIT} covers the rest. */
@TestMethodOrder(MethodOrderer.OrderAnnotation.class)
class ProfileClassIT extends OperatorSuite {
    private static final String ADA = "ada@example.test";
    private static final String KIM = "kim@example.test";
    private static final Kind SERVICE = Kind.of("v1", "Service");
    private static final Kind POD_TEMPLATE = Kind.of("v1", "PodTemplate");
    private static final String HOME = """
            {apiVersion: v1, kind: PersistentVolumeClaim, metadata: {name: home},
             spec: {accessModes: [ReadWriteOnce], resources: {requests: {storage: 1024Mi}}}}""";

    private ProfileClasses classes;
    private FaultProxy proxy;

    @Override
    protected void startOperator() {
        classes = new ProfileClasses(api);
        cluster.kubectl("apply", "-f", "src/main/kubernetes/components/secrets/rbac.yaml");
        installation.grant("class-content", """
                rules:
                - apiGroups: ["", networking.k8s.io]
                  resources: [configmaps, services, persistentvolumeclaims, podtemplates, networkpolicies]
                  verbs: [get, list, watch, create, patch, delete]
                """);

        proxy = cluster.newProxy();
        operator.through(proxy)
                .set("namespace.allowed-keys", "cost-centre")
                .set("network.system-namespaces", "ingress")
                .set("max-requests-in-flight", "4")
                .start();
    }

    @Test
    @Order(1)
    void theDefaultClassServesProfilesThatNameNone() {
        profiles.create("plain", ADA);
        profiles.awaitReady("plain");
        assertThat(api.names(RESOURCE_QUOTA, "plain")).isEmpty();
        assertThat(api.names(NETWORK_POLICY, "plain")).isEmpty();

        classes.create("standard", "resourceQuotaSpec: {hard: {pods: '5'}}");
        classes.setDefault("standard", true);
        classes.awaitCounts("standard", 1, 1);
        assertThat(api.text(RESOURCE_QUOTA, "plain/kf-resource-quota", "/spec/hard/pods"))
                .isEqualTo("5");

        api.delete(PROFILE_CLASS, "standard");
        assertThat(profiles.awaitReason("plain", "ClassNotFound")).contains("standard");
        assertThat(api.names(RESOURCE_QUOTA, "plain")).containsExactly("kf-resource-quota");

        api.patch(NAMESPACE, "plain", "metadata: {annotations: {profiles.kubeflow.org/default-class: null}}");
        profiles.awaitReady("plain");
        assertThat(api.names(RESOURCE_QUOTA, "plain")).isEmpty();
    }

    @Test
    @Order(2)
    void aKindIsWatchedByOurLabelAndOnlyWhileItIsNeeded() {
        double othersWatches = watchesOf(POD_TEMPLATE);
        AuditLog audit = installation.audit();
        classes.create("templates", """
                resources:
                - object: {apiVersion: v1, kind: PodTemplate, metadata: {name: job},
                           template: {spec: {containers: [{name: main, image: job}]}}}
                """);
        assertThat(watchesOf(POD_TEMPLATE)).isEqualTo(othersWatches);

        createReady("templated", "templates");
        assertThat(watchesOf(POD_TEMPLATE)).isEqualTo(othersWatches + 1);
        assertThat(audit.requests())
                .filteredOn(request -> request.resource().equals("podtemplates")
                        && request.verb().matches("list|watch"))
                .isNotEmpty()
                .allMatch(request -> request.uri().contains("labelSelector=profiles.kubeflow.org"));

        classes.edit("templates", "resources: []");
        api.awaitGone(POD_TEMPLATE, "templated/job");
        eventually(() -> assertThat(watchesOf(POD_TEMPLATE)).isEqualTo(othersWatches));
    }

    @Test
    void theProfilesValuesWinKeyByKeyUnderTheCeiling() {
        classes.create("tier", """
                resourceQuotaSpec: {hard: {cpu: "2", pods: "10"}}
                maxQuota: {cpu: "8"}
                limitRangeSpec: {limits: [{type: Container, default: {cpu: "1", memory: 1Gi}}]}
                namespace:
                  labels: {cost-centre: shared, pod-security.kubernetes.io/enforce: baseline}
                  annotations: {contact: <owner>}
                serviceAccounts:
                - {name: shell, clusterRoles: [profile-workspace-exec]}
                - {name: watcher, clusterRoles: [profile-workspace-view]}
                networkIsolation: true
                systemNamespaces: [monitoring]
                """);
        profiles.create("tiered", ADA, """
                className: tier
                resourceQuotaSpec: {hard: {cpu: "64"}, scopes: [NotTerminating]}
                limitRangeSpec: {limits: [{type: Container, default: {memory: 2Gi}}]}
                namespace: {labels: {cost-centre: c7}}
                serviceAccounts: [{name: shell}]
                """);
        profiles.awaitReady("tiered");

        assertThat(api.get(RESOURCE_QUOTA, "tiered/kf-resource-quota").path("spec"))
                .isEqualTo(yaml("{hard: {cpu: '64', pods: '10'}, scopes: [NotTerminating]}"));
        assertThat(api.get(RESOURCE_QUOTA, "tiered/profile-max-quota").path("spec"))
                .isEqualTo(yaml("hard: {cpu: '8'}"));
        assertThat(api.get(LIMIT_RANGE, "tiered/profile-limits").at("/spec/limits/0/default"))
                .isEqualTo(yaml("{cpu: '1', memory: 2Gi}"));
        assertThat(api.get(NAMESPACE, "tiered").path("metadata").toString())
                .contains(
                        "\"cost-centre\":\"c7\"",
                        "\"pod-security.kubernetes.io/enforce\":\"baseline\"",
                        "\"contact\":\"" + ADA + "\"");
        cluster.account("tiered", "watcher").awaitAllowed("list", "pods", "tiered");
        assertThat(api.exists(SERVICE_ACCOUNT, "tiered/shell")).isTrue();
        assertThat(cluster.account("tiered", "shell").can("create", "pods/exec", "tiered"))
                .isFalse();
        assertThat(api.get(NETWORK_POLICY, "tiered/profile-isolation").path("spec"))
                .isEqualTo(yaml("""
                        podSelector: {}
                        policyTypes: [Ingress]
                        ingress:
                        - from:
                          - podSelector: {}
                          - namespaceSelector:
                              matchExpressions:
                              - {key: kubernetes.io/metadata.name, operator: In, values: [ingress, monitoring]}
                        """));

        classes.edit("tier", "{networkIsolation: false, maxQuota: null, namespace: null}");
        classes.awaitCounts("tier", 1, 1);
        assertThat(api.names(NETWORK_POLICY, "tiered")).isEmpty();
        assertThat(api.names(RESOURCE_QUOTA, "tiered")).containsExactly("kf-resource-quota");
        assertThat(api.get(NAMESPACE, "tiered").at("/metadata/annotations").has("contact"))
                .isFalse();
    }

    @Test
    void aClassNeverTurnsAKeptNamespaceIntoOneThatIsDeleted() {
        classes.create("keeping", "deletionPolicy: Retain");
        createReady("kept-by-edit", "keeping");
        createReady("kept-by-move", "keeping");
        classes.create("deleting", "deletionPolicy: Delete");

        profiles.edit("kept-by-move", "className: deleting");
        profiles.awaitReady("kept-by-move");
        classes.edit("keeping", "deletionPolicy: Delete");
        classes.awaitCounts("keeping", 1, 1);

        for (String name : List.of("kept-by-edit", "kept-by-move")) {
            assertThat(api.text(PROFILE, name, "/status/deletionPolicy")).isEqualTo("Retain");
            profiles.delete(name);
            assertThat(api.text(NAMESPACE, name, "/status/phase")).isEqualTo("Active");
        }
    }

    @Test
    void placeholdersAreFilledInsideStringsAndFollowTheOwner() {
        String awkward = "x\", \"extra\": \"${profile} $1 \\";
        classes.create("filled", """
                resources:
                - object: {apiVersion: v1, kind: ConfigMap, metadata: {name: "${profile}-facts"},
                           data: {who: "${owner}", where: "in ${namespace}", shell: "$${HOME} $PATH"}}
                - object:
                    apiVersion: rbac.authorization.k8s.io/v1
                    kind: RoleBinding
                    metadata: {name: shell}
                    roleRef: {apiGroup: rbac.authorization.k8s.io, kind: ClusterRole, name: profile-workspace-exec}
                    subjects: [{kind: User, name: "${owner}"}]
                """);
        createReady("facts", "filled");
        assertThat(api.get(CONFIG_MAP, "facts/facts-facts").path("data"))
                .isEqualTo(yaml("{who: " + ADA + ", where: in facts, shell: '${HOME} $PATH'}"));

        profiles.setOwner("facts", awkward);
        profiles.awaitReady("facts");
        assertThat(api.get(CONFIG_MAP, "facts/facts-facts").path("data")).hasSize(3);
        assertThat(api.text(CONFIG_MAP, "facts/facts-facts", "/data/who")).isEqualTo(awkward);

        api.delete(PROFILE_CLASS, "filled");
        profiles.awaitReason("facts", "ClassNotFound");
        assertThat(api.exists(ROLE_BINDING, "facts/shell")).isTrue();
        profiles.setOwner("facts", KIM);
        profiles.awaitReason("facts", "ClassNotFound");
        cluster.user(awkward).assertDenied("create", "pods/exec", "facts");
    }

    @Test
    void syncIsRepairedAndCreateOnceIsLeftToTheUser() {
        String spec = """
                resources:
                - object: {apiVersion: v1, kind: ConfigMap, metadata: {name: synced}, data: {%s}}
                - {policy: CreateOnce, object: {apiVersion: v1, kind: ConfigMap, metadata: {name: edited}, data: {%<s}}}
                - {policy: CreateOnce, object: {apiVersion: v1, kind: ConfigMap, metadata: {name: deleted}}}
                """;
        classes.create("policies", spec.formatted("a: first, b: first"));
        createReady("mixed", "policies");

        api.patch(CONFIG_MAP, "mixed/edited", "data: {a: mine}");
        api.delete(CONFIG_MAP, "mixed/deleted");
        api.delete(CONFIG_MAP, "mixed/synced");
        api.awaitPresent(CONFIG_MAP, "mixed/synced");
        api.patch(CONFIG_MAP, "mixed/synced", "data: {a: mine, c: mine}");
        eventually(() ->
                assertThat(api.text(CONFIG_MAP, "mixed/synced", "/data/a")).isEqualTo("first"));

        classes.edit("policies", spec.formatted("a: second"));
        classes.awaitCounts("policies", 1, 1);
        assertThat(api.get(CONFIG_MAP, "mixed/synced").path("data")).isEqualTo(yaml("{a: second, c: mine}"));
        assertThat(api.get(CONFIG_MAP, "mixed/edited").path("data")).isEqualTo(yaml("{a: mine, b: first}"));

        classes.edit("policies", "resources: []");
        classes.awaitCounts("policies", 1, 1);
        assertThat(api.names(CONFIG_MAP, "mixed")).contains("edited").doesNotContain("synced", "deleted");
    }

    @Test
    void aBrokenOrMissingClassNamesTheEntryAndPrunesNothing() {
        classes.create("fragile", "resources: [{object: %s}]".formatted(configMap("old")));
        createReady("shaken", "fragile");

        classes.edit("fragile", """
                copies: [{kind: ConfigMap, name: absent}]
                resources:
                - object: {apiVersion: v1, kind: ConfigMap, metadata: {name: typo}, data: {a: "${user}"}}
                - object: {apiVersion: v1, kind: PersistentVolume, metadata: {name: disk}}
                - object: {apiVersion: v1, kind: ServiceAccount, metadata: {name: default-editor}}
                - object: {apiVersion: v1, kind: ResourceQuota, metadata: {name: kf-resource-quota}}
                - object: {apiVersion: example.test/v1, kind: Widget, metadata: {name: one}}
                - object: {apiVersion: v1, kind: ConfigMap, metadata: {name: away, namespace: plain}}
                """);
        assertThat(List.of(
                        classes.awaitReason("fragile", "InvalidSpec"), profiles.awaitReason("shaken", "InvalidSpec")))
                .allSatisfy(message -> assertThat(message)
                        .contains(
                                "ProfileClass fragile spec.copies[0]: ConfigMap absent is not in",
                                "spec.resources[0] (ConfigMap typo): unknown placeholder ${user}",
                                "spec.resources[1] (PersistentVolume disk): PersistentVolume is cluster-scoped",
                                "ServiceAccount default-editor clashes",
                                "ResourceQuota kf-resource-quota clashes",
                                "does not serve Widget",
                                "leave metadata.namespace out"));
        assertThat(api.exists(CONFIG_MAP, "shaken/old")).isTrue();

        classes.edit("fragile", "{copies: [], resources: [{object: %s}]}".formatted(configMap("Not_A_Name")));
        assertThat(profiles.awaitReason("shaken", "ApplyFailed")).contains("ConfigMap shaken/Not_A_Name");
        classes.awaitCounts("fragile", 1, 0);
        assertThat(api.exists(CONFIG_MAP, "shaken/old"))
                .as("a removal waits for no refused write")
                .isFalse();
        classes.edit("fragile", "resources: [{object: %s}]".formatted(configMap("old")));
        classes.awaitCounts("fragile", 1, 1);

        classes.edit(
                "fragile",
                "resources: [{object: %s}]".formatted(configMap("old").replace("data: {a", "date: {a")));
        eventually(() -> assertThat(profiles.condition("shaken", "Ready").toString())
                .contains("ApplyFailed", "unknown field", "date"));

        api.delete(PROFILE_CLASS, "fragile");
        assertThat(profiles.awaitReason("shaken", "ClassNotFound")).contains("fragile");
        assertThat(api.exists(CONFIG_MAP, "shaken/old")).isTrue();
    }

    @Test
    void aUsersOwnObjectIsReportedAndNeverTouched() {
        classes.create("late", "{}");
        createReady("occupied", "late");
        String version = api.create(CONFIG_MAP, "occupied/notes", "data: {a: mine}")
                .at("/metadata/resourceVersion")
                .asText();

        classes.edit(
                "late", "resources: [{object: %s}, {object: %s}]".formatted(configMap("notes"), configMap("free")));
        assertThat(profiles.awaitReason("occupied", "ApplyFailed"))
                .contains("ConfigMap notes exists and was not made by the operator");
        assertThat(api.exists(CONFIG_MAP, "occupied/free")).isTrue();

        classes.edit("late", "resources: []");
        classes.awaitCounts("late", 1, 1);
        assertThat(api.text(CONFIG_MAP, "occupied/notes", "/metadata/resourceVersion"))
                .isEqualTo(version);
    }

    @Test
    void aClaimSurvivesARelease() {
        classes.create("homely", "resources: [{object: %s}, {object: %s}]".formatted(HOME, configMap("motd")));
        profiles.create("leaver", ADA, "{className: homely, deletionPolicy: Retain}");
        profiles.awaitReady("leaver");
        assertThat(api.get(CLAIM, "leaver/home").path("metadata").has("ownerReferences"))
                .isFalse();

        profiles.delete("leaver");
        api.awaitGone(CONFIG_MAP, "leaver/motd");
        assertUnharmedAndUnlabelled("leaver/home");
    }

    @Test
    void copiesFollowTheirSourceAndNoValueIsEverShown() {
        String source = installation.namespace() + "/";
        api.create(SECRET, source + "token", "stringData: {key: hush-first, old: hush-old}");
        api.create(CONFIG_MAP, source + "trust", "data: {ca: first}");
        classes.create("copying", "copies: [{kind: Secret, name: token}, {kind: ConfigMap, name: trust}]");
        createReady("copied", "copying");
        assertThat(api.text(SECRET, "copied/token", "/data/key")).isEqualTo(base64("hush-first"));

        api.patch(SECRET, source + "token", "data: {key: %s, old: null}", base64("hush-second"));
        api.patch(CONFIG_MAP, source + "trust", "data: {ca: second}");
        Runnable inStep = () -> {
            assertThat(api.get(SECRET, "copied/token").path("data")).isEqualTo(yaml("key: " + base64("hush-second")));
            assertThat(api.text(CONFIG_MAP, "copied/trust", "/data/ca")).isEqualTo("second");
        };
        eventually(inStep::run);
        api.patch(SECRET, "copied/token", "{immutable: true, stringData: {key: hush-tampered}}");
        eventually(inStep::run);

        api.delete(SECRET, source + "token");
        assertThat(profiles.awaitReason("copied", "InvalidSpec")).contains("Secret token is not in");
        inStep.run();
        api.create(SECRET, source + "token", "{type: example.test/other, stringData: {key: hush-third}}");
        eventually(() -> assertThat(api.text(SECRET, "copied/token", "/type")).isEqualTo("example.test/other"));

        api.create(SECRET, source + "second", "stringData: {key: hush-planned}");
        Result plan = cluster.cli().as(installation.kubeconfig()).stdin("""
                        apiVersion: kubeflow.org/v1alpha1
                        kind: ProfileClass
                        metadata: {name: copying}
                        spec:
                          copies: [{kind: Secret, name: second}]
                          resources:
                          - object:
                              apiVersion: v1
                              kind: Secret
                              metadata:
                                name: token
                                annotations: {kubectl.kubernetes.io/last-applied-configuration: hush-pasted}
                              stringData: {key: hush-inline}
                        """).run("plan", "-f", "-");
        assertThat(plan.out()).as(plan.err()).contains("copied", "second", "token", "trust");
        assertThat(api.exists(SECRET, "copied/second")).isFalse();

        classes.edit("copying", """
                resources:
                - object: {apiVersion: v1, kind: Secret, metadata: {name: refused},
                           type: kubernetes.io/dockerconfigjson, stringData: {.dockerconfigjson: hush-refused}}
                """);
        assertThat(profiles.awaitReason("copied", "ApplyFailed")).contains("Secret copied/refused");
        classes.edit("copying", """
                resources:
                - object: {apiVersion: v1, kind: Secret, metadata: {name: odd}, stringData: {key: "${hush-odd}"}}
                """);
        assertThat(classes.awaitReason("copying", "InvalidSpec")).contains("unknown placeholder");
        profiles.awaitReason("copied", "InvalidSpec");

        assertThat(List.of(
                        plan.out() + plan.err(),
                        operator.log(),
                        api.list(EVENT, "").toString(),
                        profiles.get("copied").toString(),
                        api.get(PROFILE_CLASS, "copying").path("status").toString()))
                .allSatisfy(text ->
                        assertThat(text).doesNotContain("hush", base64("hush-x").substring(0, 6)));
    }

    @Test
    void aClassEditDoesNotKeepANewProfileWaiting() {
        List<String> crowd = IntStream.range(0, 24).mapToObj(i -> "crowd-" + i).toList();
        classes.create("popular", "{}");
        crowd.forEach(name -> profiles.create(name, ADA, "className: popular"));
        classes.awaitCounts("popular", 24, 24);

        try (Fault slow = proxy.delay(
                call -> call.isWrite() && call.isFor(RESOURCE_QUOTA), Duration.ofSeconds(2), FaultProxy.ALWAYS)) {
            classes.edit("popular", "resourceQuotaSpec: {hard: {pods: '7'}}");
            slow.awaitHit();
            profiles.create("newcomer", ADA);
            profiles.awaitReady("newcomer");
            assertThat(crowd).anyMatch(name -> api.names(RESOURCE_QUOTA, name).isEmpty());
        }
        classes.awaitCounts("popular", 24, 24);
        assertThat(crowd).allMatch(name -> api.exists(RESOURCE_QUOTA, name + "/kf-resource-quota"));
    }

    @Test
    void oneRefusedStatusDoesNotHoldUpOtherClasses() {
        try (Fault refusal =
                proxy.fail(call -> call.path().endsWith("/profileclasses/a/status"), 422, FaultProxy.ALWAYS)) {
            api.create(PROFILE_CLASS, "a", "spec: {}");
            refusal.awaitHit();
            classes.create("b", "{}");
            assertThat(api.get(PROFILE_CLASS, "a").path("status").has("conditions"))
                    .isFalse();
        }
        classes.awaitReason("a", "Provisioned");
    }

    @Test
    void aRestartPrunesWhatWasDroppedMeanwhileAndWritesNothingElse() {
        api.create(SECRET, installation.namespace() + "/steady", "stringData: {key: value, empty: ''}");
        classes.create("everything", """
                resourceQuotaSpec: {hard: {cpu: 1000m, memory: 1024Mi}}
                maxQuota: {cpu: "1.5"}
                limitRangeSpec: {limits: [{type: Container, max: {cpu: 2000m}, min: {memory: 0.5Gi}}]}
                networkIsolation: true
                copies: [{kind: Secret, name: steady}]
                resources:
                - object: %s
                - object: {apiVersion: v1, kind: Service, metadata: {name: web},
                           spec: {selector: {app: web}, ports: [{port: 80}], publishNotReadyAddresses: false}}
                - object: {apiVersion: v1, kind: Secret, metadata: {name: inline}, stringData: {who: "${owner}"}}
                - object: {apiVersion: v1, kind: LimitRange, metadata: {name: more},
                           spec: {limits: [{type: Container, max: {cpu: 4}}]}}
                - object: {apiVersion: networking.k8s.io/v1, kind: NetworkPolicy, metadata: {name: dns},
                           spec: {egress: [{ports: [{port: 53}]}]}}
                - object: {apiVersion: v1, kind: ServiceAccount, metadata: {name: puller}, imagePullSecrets: [{name: steady}]}
                - object: {apiVersion: rbac.authorization.k8s.io/v1, kind: Role, metadata: {name: reader},
                           rules: [{apiGroups: [""], resources: [configmaps], verbs: [list, get]}]}
                - object: {apiVersion: rbac.authorization.k8s.io/v1, kind: RoleBinding, metadata: {name: reader},
                           roleRef: {kind: Role, name: reader}, subjects: [{kind: User, name: "${owner}"}]}
                """.formatted(HOME));
        String passing = """
                resources:
                - object: %s
                - object: {apiVersion: v1, kind: PodTemplate, metadata: {name: job},
                           template: {spec: {containers: [{name: main, image: job}]}}}
                """.formatted(HOME);
        classes.create("shrinking", passing);
        classes.create("former", passing);
        classes.create("latter", "{}");
        createReady("steady", "everything");
        createReady("shrunk", "shrinking");
        createReady("moved", "former");
        classes.awaitCounts("everything", 1, 1);
        assertThat(api.text(SERVICE, "steady/web", "/spec/clusterIP")).isNotEmpty();

        operator.stop();
        classes.edit("shrinking", "resources: []");
        profiles.edit("moved", "className: latter");
        api.delete(PROFILE_CLASS, "former");
        AuditLog audit = installation.audit();
        operator.start();

        // A class's status is written only once every Profile has had its reconciliation.
        classes.awaitCounts("shrinking", 1, 1);
        classes.awaitCounts("latter", 1, 1);
        for (String namespace : List.of("shrunk", "moved")) {
            assertThat(api.names(POD_TEMPLATE, namespace)).isEmpty();
            assertUnharmedAndUnlabelled(namespace + "/home");
        }
        assertThat(audit.writes())
                .filteredOn(write -> (write.namespace() + " " + write.name()).matches(".*(steady|everything).*"))
                .isEmpty();
    }

    private void createReady(String name, String className) {
        profiles.create(name, ADA, "className: %s", className);
        profiles.awaitReady(name);
    }

    private void assertUnharmedAndUnlabelled(String claim) {
        assertThat(api.get(CLAIM, claim).path("metadata").fieldNames())
                .toIterable()
                .contains("uid")
                .doesNotContain("deletionTimestamp", "ownerReferences", "labels");
    }

    private double watchesOf(Kind kind) {
        return new Metrics(api.request("GET", "/metrics", Api.JSON, null))
                .sum("apiserver_longrunning_requests", "resource=" + kind.plural(), "verb=WATCH");
    }

    private static String configMap(String name) {
        return "{apiVersion: v1, kind: ConfigMap, metadata: {name: " + name + "}, data: {a: from-class}}";
    }

    private static String base64(String text) {
        return Base64.getEncoder().encodeToString(text.getBytes(UTF_8));
    }
}
