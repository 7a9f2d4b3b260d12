package org.kubeflow.profiles.e2e;

import static org.assertj.core.api.Assertions.assertThat;
import static org.junit.jupiter.api.Assumptions.assumeTrue;
import static org.kubeflow.profiles.harness.Eventually.eventually;
import static org.kubeflow.profiles.harness.Kind.NAMESPACE;
import static org.kubeflow.profiles.harness.Kind.SERVICE_ACCOUNT;

import com.fasterxml.jackson.databind.JsonNode;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.kubeflow.profiles.harness.Addon;
import org.kubeflow.profiles.harness.AuditLog;
import org.kubeflow.profiles.harness.Command;
import org.kubeflow.profiles.harness.ControlPlane;
import org.kubeflow.profiles.harness.FaultProxy;
import org.kubeflow.profiles.harness.Io;
import org.kubeflow.profiles.harness.Json;
import org.kubeflow.profiles.harness.Operator;
import org.kubeflow.profiles.harness.OperatorSuite;
import org.kubeflow.profiles.harness.Overlay;
import org.kubeflow.profiles.harness.Program;
import org.kubeflow.profiles.harness.Result;

/** The command line as a whole, and the commands that only read: preflight, plan and rbac. */
class CommandsIT extends OperatorSuite {
    private static final String ADA = "ada@example.test";
    private static final String KIM = "kim@example.test";
    private static final String PROFILE_FILE = """
            apiVersion: kubeflow.org/v1
            kind: Profile
            metadata: {name: %s}
            spec:
              owner: {kind: User, name: %s}
              %s
            """;

    @Override
    protected List<Addon> addons() {
        return List.of(Addon.ISTIO);
    }

    @Test
    void helpHasExamplesAndAMistakeIsExitCodeTwo() {
        assertThat(cluster.cli().run("--help").orThrow())
                .contains("preflight", "plan", "rbac", "import", "release", "access", "Exit codes");
        assertThat(cluster.cli().run("plan", "--help").orThrow()).contains("Examples:", "profile-operator plan --all");
        assertThat(cluster.cli().run("--version").orThrow()).matches("profile-operator \\d+\\.\\d+\\.\\d+\\S*\n");

        assertCannotRun(cluster.cli().run("plan", "--everything"), "See: profile-operator plan --help");
        assertCannotRun(cluster.cli().run("plan", "-f", "absent.yaml"), "absent.yaml: there is no such file");
        assertCannotRun(
                cluster.cli().set("namespace.strategy", "guess").run("rbac"), "PROFILE_OPERATOR_NAMESPACE_STRATEGY");
    }

    @Test
    void onATerminalTheBareNamePrintsTheHelpAndStartsNothing() {
        String line =
                cluster.cli().words().stream().map(word -> "'" + word + "'").collect(Collectors.joining(" "));
        AuditLog audit = cluster.audit(ControlPlane.ADMIN);

        Result typed = Command.of("script", "-qec", "timeout --foreground 30 " + line, "/dev/null")
                .env(cluster.cli().environment())
                .run();

        assertThat(typed.orThrow()).contains("Usage:", "Runs the operator.", "Prints the version.");
        assertThat(audit.requests()).isEmpty();
        assertThat(cluster.cli().run("version").orThrow())
                .isEqualTo(cluster.cli().run("--version").orThrow());
    }

    @Test
    void completionScriptsComplete() {
        String forBash = cluster.cli().run("completion", "bash").orThrow();
        String forKubectl = cluster.cli().run("completion", "kubectl").orThrow();

        assertThat(Command.of("bash")
                        .stdin(forBash + "\ncomplete -p profile-operator")
                        .run()
                        .orThrow())
                .contains("-F _complete_profile-operator");
        assertThat(Command.of("sh", "-c", forKubectl, "complete")
                        .run("plan", "--")
                        .orThrow()
                        .lines())
                .contains("--offline", "--context");
    }

    @Test
    void kubectlFindsItAsAPluginThatNeverStartsAnOperator() {
        assumeTrue(Program.selected() == Program.NATIVE, "a plugin is one file");
        Path folder = Io.createFolder(cluster.workspace().file("plugins"));
        Io.unchecked(() -> Files.createSymbolicLink(folder.resolve("kubectl-profile"), Program.NATIVE.file()));
        Command kubectl = cluster.kubectl().env("PATH", folder.toString());

        assertThat(kubectl.run("profile", "preflight").orThrow())
                .contains(installation.user() + " has every permission");
        assertCannotRun(kubectl.run("profile"), "Usage: kubectl profile");
        assertCannotRun(kubectl.run("profile", "run"), "Usage: kubectl profile");
    }

    @Test
    void theKubeconfigAndItsContextCanBeChosen() {
        String file = installation.kubeconfig().file().toString();

        assertThat(cluster.cli()
                        .run("preflight", "--kubeconfig", file, "--context", "local")
                        .orThrow())
                .isEqualTo(installation.user() + " has every permission that is needed.\n");
        assertCannotRun(cluster.cli().run("preflight", "--context", "other"), "no context \"other\"");
        assertCannotRun(cluster.cli().run("preflight", "--kubeconfig", "absent"), "absent is not a file");
    }

    @Test
    void aServerThatFailsIsNoFinding() {
        FaultProxy proxy = cluster.newProxy();
        proxy.fail(call -> call.path().endsWith("accessreviews"), 500, FaultProxy.ALWAYS);

        assertCannotRun(
                cluster.cli().as(cluster.admin().through(proxy)).run("preflight", "--as", KIM), "injected fault");
    }

    @Test
    void preflightNamesAllThatANewAccountLacksAndItsCureIsEnoughToOperate() {
        api.create(SERVICE_ACCOUNT, installation.namespace() + "/newcomer", "{}");
        String user = cluster.account(installation.namespace(), "newcomer").user();
        Command preflight = cluster.cli().args("preflight", "--as", user);

        Result table = preflight.run();
        Result json = preflight.run("-o", "json");
        assertThat(List.of(table.exitCode(), json.exitCode())).containsOnly(1);
        assertThat(table.out()).startsWith("VERB ").containsPattern("bind +clusterroles +\\S+ +admin ");
        assertThat(Json.parse(json.out()).path("missing"))
                .hasSize((int) table.out().lines().count() - 1);
        assertThat(Json.yaml(preflight.run("-o", "yaml").out())).isEqualTo(Json.parse(json.out()));

        cluster.apply(preflight.run("-o", "rbac").out());

        eventually(() -> assertThat(preflight.run().exitCode()).isZero());
        operator.stop();
        try (Operator newcomer = installation.newOperator()) {
            newcomer.as(cluster.serviceAccount(installation.namespace(), "newcomer"))
                    .set("leader-election.enabled", "false")
                    .start();
            profiles.create("fixed", ADA);
            profiles.awaitReady("fixed");
        } finally {
            operator.start();
        }
    }

    @Test
    void rbacPrintsTheShippedRoleForTheShippedSettings() {
        Command rbac = cluster.cli().set("leader-election.enabled", "true").args("rbac");

        Command normalize = cluster.kubectl().args("create", "--dry-run=client", "-o", "json", "-f");

        assertThat(normalize.stdin(rbac.run().orThrow()).run("-").orThrow())
                .isEqualTo(
                        normalize.run(Overlay.DEFAULT.folder() + "/rbac.yaml").orThrow());
        assertThat(rbac.set("roles.admin", "team-lead").run("-o", "table").orThrow())
                .contains("team-lead");
    }

    @Test
    void planShowsTheDiffAndWhoGainsAndLosesAndWritesNothing() {
        cluster.apply(PROFILE_FILE.formatted("lab", ADA, "resourceQuotaSpec: {hard: {pods: '3'}}"));
        profiles.awaitReady("lab");
        Command plan = cluster.cli()
                .stdin(PROFILE_FILE.formatted("lab", KIM, "limitRangeSpec: {limits: [{type: Pod, max: {cpu: '1'}}]}"))
                .args("plan", "-f", "-");
        AuditLog audit = cluster.audit(ControlPlane.ADMIN);

        String text = plan.run().orThrow();
        JsonNode lab = Json.parse(plan.run("-o", "json").orThrow()).at("/profiles/0");

        assertThat(audit.writes()).isEmpty();
        assertThat(text).contains("- subjects[0].name: \"" + ADA, "+ subjects[0].name: \"" + KIM);
        assertThat(changes(lab))
                .containsExactlyInAnyOrder(
                        "update Namespace lab",
                        "update RoleBinding namespaceAdmin",
                        "update AuthorizationPolicy ns-owner-access-istio",
                        "create LimitRange profile-limits",
                        "delete ResourceQuota kf-resource-quota");
        assertThat(lab.path("gains")).isEqualTo(Json.yaml("[{kind: User, name: %s, role: ClusterRole/admin}]", KIM));
        assertThat(lab.path("loses")).isEqualTo(Json.yaml("[{kind: User, name: %s, role: ClusterRole/admin}]", ADA));
    }

    @Test
    void planOfAllIsEmptyWhenConvergedAndRehearsesOtherSettings() {
        profiles.create("settled", ADA);
        profiles.awaitReady("settled");

        assertThat(cluster.cli().run("plan", "--all").orThrow()).contains("0 with changes, 0 with problems");
        assertThat(cluster.cli()
                        .set("namespace.labels", "tier=gold")
                        .run("plan", "--all")
                        .orThrow())
                .contains("Profile settled", "+ metadata.labels.tier: \"gold\"");
    }

    @Test
    void planFindsWhatWouldStopAProfile() {
        api.create(NAMESPACE, "taken", "{}");

        Result plan = cluster.cli()
                .stdin(PROFILE_FILE.formatted(
                        "taken", ADA, "serviceAccounts: [{name: a, clusterRoles: [cluster-admin]}]"))
                .run("plan", "-f", "-");

        assertThat(plan.exitCode()).as(plan.err()).isEqualTo(1);
        assertThat(plan.out()).contains("NamespaceConflict", "NotAllowed: <stdin>:6: spec.serviceAccounts[0]");
    }

    @Test
    void anOfflinePlanAsksNoServerAndListsWhatTheOperatorThenMakes() {
        String file = PROFILE_FILE.formatted("foreseen", ADA, "contributors: [{kind: User, name: 'no', role: view}]");
        AuditLog audit = cluster.audit(ControlPlane.ADMIN);
        String objects = cluster.cli()
                .stdin(file)
                .run("plan", "--offline", "--istio", "-f", "-")
                .orThrow();
        assertThat(audit.requests()).isEmpty();

        cluster.apply(file);
        profiles.awaitReady("foreseen");

        assertThat(cluster.kubectl()
                        .stdin(objects)
                        .run("get", "-o", "name", "-f", "-")
                        .orThrow()
                        .lines())
                .hasSize(9);
        assertThat(objects).as("a name that YAML would read as false").contains("name: \"no\"");
    }

    @Test
    void anOfflinePlanNamesTheNamespaceAsTheOperatorDoes() {
        Command plan = cluster.cli()
                .env("PROFILE_OPERATOR_NAMESPACE_TEMPLATE", "<username>")
                .stdin(PROFILE_FILE.formatted("reserved-name", "kubernetes-admin", ""));

        assertThat(plan.run("plan", "--offline", "-f", "-").orThrow()).contains("name: u-kubernetes-admin");
        assertThat(plan.run("plan", "-f", "-").out()).contains("Namespace u-kubernetes-admin");
    }

    private static Stream<String> changes(JsonNode plan) {
        return plan.path("changes")
                .valueStream()
                .map(change -> Stream.of("action", "kind", "name")
                        .map(field -> change.path(field).asText())
                        .collect(Collectors.joining(" ")));
    }

    private static void assertCannotRun(Result result, String message) {
        assertThat(result.exitCode()).as(result.toString()).isEqualTo(2);
        assertThat(result.out()).isEmpty();
        assertThat(result.err()).contains(message).doesNotContain("Exception");
    }
}
