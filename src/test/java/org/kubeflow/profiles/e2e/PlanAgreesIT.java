package org.kubeflow.profiles.e2e;

import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import java.util.List;
import java.util.Map;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;
import org.kubeflow.profiles.harness.Api;
import org.kubeflow.profiles.harness.AuditLog;
import org.kubeflow.profiles.harness.ClusterSuite;
import org.kubeflow.profiles.harness.ControlPlane;
import org.kubeflow.profiles.harness.Dice;
import org.kubeflow.profiles.harness.Installation;
import org.kubeflow.profiles.harness.Json;
import org.kubeflow.profiles.harness.Kind;
import org.kubeflow.profiles.harness.Overlay;
import org.kubeflow.profiles.harness.Result;

/** Holds {@code plan} against the server's dry run, on files as people type them. */
class PlanAgreesIT extends ClusterSuite {
    private static final String PROFILE = """
            apiVersion: kubeflow.org/v1
            kind: Profile
            metadata:
              name: vision
            spec:
              owner:
                kind: User
                name: ada@example.test
            """;
    private static final String CLASS =
            "apiVersion: kubeflow.org/v1alpha1\nkind: ProfileClass\nmetadata: {name: team}\nspec:\n  ";

    private static final String GROUP = CLASS.replace("ProfileClass", "ProfileGroup");

    @BeforeAll
    void install() {
        Installation.install(cluster, Overlay.DEFAULT);
    }

    static Stream<String> files() {
        Stream<String> fields = Stream.of(
                        "suspend: no",
                        "expiresAt: '2030-01-01T00:00+02:00'",
                        "expiresAt: '2030-01-01T00:00:00+02'",
                        "expiresAt: '2030-01-01T00:00:00.5-02:30'",
                        "suspend: 'no'",
                        "contributors: [{kind: User, name: 'kim ', role: edit}]",
                        "contributors: [{kind: User, name: \"\\u00a0kim\", role: edit}]",
                        "contributors: [{kind: User, name: 'kim lee', role: profile-workspace-view}]",
                        "contributors:",
                        "deletionPolicy: retain",
                        "deletionPolicy: ~",
                        "contributors: [{kind: User, name: kim}]",
                        "contributors: [{kind: User, name: 1234, role: edit}]",
                        "contributors: [{kind: User, name: '1234', role: edit}]",
                        "contributors: [{kind: User, name: kim, role: edit}, {kind: User, name: kim, role: edit}]",
                        "contributors: [{kind: User, name: kim, namespace: ci, role: edit}]",
                        "contributors: [{kind: User, name: " + "k".repeat(513) + ", role: edit}]",
                        "serviceAccounts: ["
                                + IntStream.range(0, 65)
                                        .mapToObj(i -> "{name: a" + i + "}")
                                        .collect(Collectors.joining(","))
                                + "]",
                        "securityContextConstraints: [{runAsUser: 200}]",
                        "securityContextConstraints: [{runAsUser: 99999999999}]",
                        "securityContextConstraints: [{name: nonroot-v2, runAsUser: 7}]",
                        "resourceQuotaSpec: {hard: {cpu: 2, memory: 1Gi, pods: }}",
                        "resourceQuotaSpec: {hard: {cpu: 0.5}}",
                        "resourceQuotaSpec: {hard: {cpu: 2.0}}",
                        "resourceQuotaSpec: {hard: {memory: 8GB}}",
                        "resourceQuota: {}")
                .map(field -> PROFILE + "  " + field + "\n");
        Stream<String> others = Stream.of(
                PROFILE.replace("kind: Profile", "kind: Profil"),
                PROFILE.replace("kubeflow.org", "kubeflow.com"),
                PROFILE.replace("/v1", "/v1beta1"),
                PROFILE.replace("vision", "Vision"),
                PROFILE.replace("kind: User", "kind: user"),
                PROFILE.replace("vision", "vision\n  namespace: x"),
                PROFILE.replace("vision", "vision\n  labels: {year: 2027}"),
                PROFILE.replace("vision", "vision\n  labels: {team: a b}"),
                PROFILE.replace("vision", "vision\n  label: {team: a}"),
                PROFILE.replace("vision", "vision\n  annotations: {note: a b}"),
                PROFILE.replace("vision", "vision\n  finalizers: [a b]"),
                PROFILE.replace("vision", "vision\n  finalizers: [example.test/hold]"),
                GROUP + "members: [cy]",
                GROUP + "members: ['']",
                GROUP + "members: [' cy']",
                PROFILE.replace("ada@example.test", "'ada '"),
                GROUP.replace("team", "'oidc:ML'") + "members: [cy]",
                CLASS + "maxQuota: {cpu: 8}",
                CLASS + "maxQuota: {cpu: 1.5}",
                CLASS + "copies: [{kind: Pod, name: x}]",
                CLASS.replace("team", "Team") + "{}");
        return Stream.concat(fields, others);
    }

    /** Another Profile comes along, so that a file which is only left out cannot pass for refused. */
    @ParameterizedTest
    @MethodSource("files")
    void aFileIsRefusedExactlyWhenTheServerRefusesIt(String file) {
        String both = file + "\n---\n" + PROFILE.replace("vision", "other");
        Result server = cluster.kubectl().stdin(both).run("apply", "--dry-run=server", "-f", "-");
        Result plan = cluster.cli().stdin(both).run("plan", "--offline", "-f", "-");

        assertThat(plan.exitCode() == 0)
                .as("plan: %s; server: %s", plan.err(), server.err())
                .isEqualTo(server.exitCode() == 0);
        assertThat(plan.err()).doesNotContain("Exception");
    }

    @Test
    void offlineAClosedImportShowsItsQuotaAndNoPassingRecord() {
        String file =
                PROFILE.replace("name: vision", "name: vision\n  annotations: {profiles.kubeflow.org/import-from: old}")
                        + "  locked: true";

        String objects = cluster.cli()
                .stdin(file)
                .run("plan", "--offline", "-f", "-", "-o", "json")
                .orThrow();

        assertThat(objects).contains("profile-no-new-pods").doesNotContain("profiles.kubeflow.org/pods");
    }

    /** One run for all, since each Profile's problems name its line. */
    @Test
    void generatedQuotasAndLimitsAreRefusedExactlyWhenTheServerRefusesThem() {
        var dice = new Dice(1);
        List<JsonNode> specs = IntStream.range(0, 600)
                .mapToObj(i -> i % 2 == 0 ? quota(dice) : limits(dice))
                .toList();
        String file = IntStream.range(0, specs.size())
                .mapToObj(i -> Json.yaml(
                                "{apiVersion: kubeflow.org/v1, kind: Profile, metadata: {name: p%d}, spec: {owner: {kind: User, name: ada}, %s: %s}}",
                                i, i % 2 == 0 ? "resourceQuotaSpec" : "limitRangeSpec", specs.get(i))
                        .toString())
                .collect(Collectors.joining("\n"));
        String problems =
                cluster.cli().stdin(file).run("plan", "--offline", "-f", "-").err();

        int refused = 0;
        for (int i = 0; i < specs.size(); i++) {
            var answer = api.send(
                    "POST",
                    (i % 2 == 0 ? Kind.RESOURCE_QUOTA : Kind.LIMIT_RANGE).collection("default") + "?dryRun=All",
                    Api.JSON,
                    Json.yaml("{metadata: {name: x}, spec: %s}", specs.get(i)).toString());
            assertThat(problems.contains("<stdin>:" + (i + 1) + ":"))
                    .as("%s: %s", specs.get(i), answer.body())
                    .isEqualTo(!answer.isSuccessful());
            refused += answer.isSuccessful() ? 0 : 1;
        }
        assertThat(refused).isBetween(100, 500);
    }

    @Test
    void onlineTheServerIsAskedAboutAClassesObjectsAndNothingIsStored() {
        AuditLog audit = cluster.audit(ControlPlane.ADMIN);

        Result plan = cluster.cli()
                .stdin(CLASS
                        + "resources: [{object: {apiVersion: v1, kind: Service, metadata: {name: web}, spec: {ports: [{port: 99999}]}}}]\n---\n"
                        + PROFILE + "  resourceQuotaSpec: {hard: {gpu: 1}}")
                .run("plan", "-f", "-");

        assertThat(plan.exitCode()).isOne();
        assertThat(plan.out()).contains("99999", "<stdin>:15: spec.resourceQuotaSpec", "must be a standard resource");
        assertThat(audit.writes()).isEmpty();
    }

    private static JsonNode quota(Dice dice) {
        var spec = (ObjectNode) Json.yaml(
                "hard: {%s: '%s'}",
                dice.pick(List.of(
                        "cpu",
                        "pods",
                        "gpu",
                        "storage",
                        "requests.storage",
                        "limits.memory",
                        "services.nodeports",
                        "hugepages-2Mi",
                        "limits.hugepages-2Mi",
                        "requests.nvidia.com/gpu",
                        "nvidia.com/gpu",
                        "count/jobs.batch",
                        "a/b/c",
                        "persistentvolumeclaims")),
                dice.pick(List.of("1", "2", "2k", "500m")));
        List<String> scopes =
                List.of("BestEffort", "NotBestEffort", "Terminating", "PriorityClass", "VolumeAttributesClass", "Fast");
        if (dice.oneIn(3)) {
            spec.set("scopes", Json.tree(dice.shuffled(scopes).subList(0, dice.between(1, 2))));
        } else if (dice.oneIn(3)) {
            spec.set(
                    "scopeSelector",
                    Json.yaml(
                            "matchExpressions: [{scopeName: %s, operator: %s, values: %s}]",
                            dice.pick(scopes),
                            dice.pick(List.of("In", "Exists", "DoesNotExist")),
                            dice.pick(List.of("[]", "[high]"))));
        }
        return spec;
    }

    private static JsonNode limits(Dice dice) {
        var limit = (ObjectNode) Json.yaml(
                "type: %s",
                dice.pick(List.of("Container", "Container", "Container", "Pod", "PersistentVolumeClaim", "container")));
        String resource = dice.pick(List.of("cpu", "cpu", "memory", "storage", "gpu", "nvidia.com/gpu"));
        dice.some(List.of("min", "max", "default", "defaultRequest", "maxLimitRequestRatio"))
                .forEach(field -> limit.putObject(field)
                        .put(
                                resource,
                                dice.pick(
                                        field.equals("min") ? List.of("500m", "2") : List.of("500m", "2", "2", "4"))));
        return Json.tree(Map.of("limits", List.of(limit)));
    }
}
