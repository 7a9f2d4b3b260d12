package org.kubeflow.profiles.e2e;

import static org.assertj.core.api.Assertions.assertThat;
import static org.kubeflow.profiles.harness.Eventually.eventually;
import static org.kubeflow.profiles.harness.Kind.AUTHORIZATION_POLICY;
import static org.kubeflow.profiles.harness.Kind.NAMESPACE;
import static org.kubeflow.profiles.harness.Kind.PROFILE;
import static org.kubeflow.profiles.harness.Kind.PROFILE_GROUP;
import static org.kubeflow.profiles.harness.Kind.ROLE_BINDING;

import com.fasterxml.jackson.databind.JsonNode;
import java.net.http.HttpResponse;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;
import org.kubeflow.profiles.harness.Addon;
import org.kubeflow.profiles.harness.Dashboard;
import org.kubeflow.profiles.harness.Json;
import org.kubeflow.profiles.harness.Operator;
import org.kubeflow.profiles.harness.Overlay;
import org.kubeflow.profiles.harness.ProfileClasses;

/** The dashboard's call sequences, against two replicas under the shipped account. */
class KfamIT extends NamespaceSuite {
    private static final String KIM = "kim@example.test";
    private static final String ROOT = "root@example.test";

    private Operator standby;
    private Dashboard first;
    private Dashboard second;

    @Override
    protected List<Addon> addons() {
        return List.of(Addon.ISTIO, Addon.KUBEFLOW_ROLES);
    }

    @Override
    protected Overlay overlay() {
        return Overlay.KUBEFLOW;
    }

    @Override
    protected void startOperator() {
        installation.addComponent(overlay(), "kfam");
        operator = installation.newOperator();
        standby = installation.newOperator();
        first = Dashboard.of(operator);
        second = Dashboard.of(standby);
        Stream.of(operator, standby)
                .forEach(replica -> replica.set("kfam.cluster-admins", ROOT)
                        .set("kfam.registration", "true")
                        .start());
    }

    @Test
    void aNewcomerRegistersAndDeletesTheirWorkgroup() {
        String user = "new+comer@example.test";
        assertThat(second.isClusterAdmin(user)).isEqualTo("false");
        assertThat(second.namespacesOf(user)).isEmpty();

        assertDone(second.register("newcomer", user));
        eventually(() -> assertThat(second.namespacesOf(user)).containsExactly("newcomer admin"));
        awaitAccess(user, "newcomer");
        eventually(() -> assertThat(first.allNamespaces()).contains("newcomer admin"));
        assertRefused(first.register("newcomer", BOB), "taken");

        assertThat(second.send("DELETE", "/kfam/v1/profiles/newcomer", BOB, "").statusCode())
                .isEqualTo(401);
        assertDone(second.send("DELETE", "/kfam/v1/profiles/newcomer", user, ""));
        api.awaitGone(PROFILE, "newcomer");
        eventually(() -> assertThat(first.namespacesOf(user)).isEmpty());
    }

    @ParameterizedTest
    @ValueSource(
            strings = {
                "{metadata: {name: default}, spec: {owner: {kind: User, name: a}}}",
                "{metadata: {name: kubeflow}, spec: {owner: {kind: User, name: a}}}",
                "{metadata: {name: Not_A_Name}, spec: {owner: {kind: User, name: a}}}",
                "{metadata: {name: sly}, spec: {owner: {kind: Group, name: a}}}",
                "{metadata: {name: sly}, spec: {owner: {kind: User, name: '*'}}}",
                "{metadata: {name: sly}, spec: {owner: {kind: User, name: a}, className: large}}",
                "{metadata: {name: sly, annotations: {profiles.kubeflow.org/import-from: x}}, spec: {owner: {kind: User, name: a}}}",
                "[]"
            })
    void aRegistrationTakesOnlyAFreeNameAndAUser(String body) {
        List<String> before = api.names(PROFILE, "");

        assertRefused(
                first.send("POST", "/kfam/v1/profiles", "", Json.yaml(body).toString()), "");
        assertThat(api.names(PROFILE, "")).isSubsetOf(before);
    }

    @Test
    void aRegistrationGetsTheDefaultClassAndMustFitItsBudget() {
        var classes = new ProfileClasses(api);
        classes.create("full", "budget: {per: Owner, maxProfiles: 1}");
        classes.setDefault("full", true);
        try {
            assertDone(first.register("only-one", "modest@example.test"));
            eventually(() -> assertThat(profiles.awaitReady("only-one")
                            .at("/status/className")
                            .asText())
                    .isEqualTo("full"));

            assertRefused(first.register("one-more", "modest@example.test"), "no room");

        } finally {
            classes.setDefault("full", false);
        }
    }

    @Test
    void aRegistrationNeverImports() {
        api.create(NAMESPACE, "consenting", "metadata: {annotations: {%simport: consenting, owner: %s}}", OURS, BOB);

        assertRefused(first.register("consenting", BOB), "taken");
    }

    @Test
    void aWriteShowsAtOnceOnTheOtherReplicaAndIsKeptLikeTheSpec() {
        provision("vision");

        assertDone(second.add(ADA, "vision", BOB, "edit"));
        assertThat(first.contributorsOf("vision")).containsExactly(ADA + " admin", BOB + " edit");
        awaitAccess(BOB, "vision");
        String id = "vision/user-bob-example-test-clusterrole-edit";
        assertThat(api.awaitPresent(AUTHORIZATION_POLICY, id).toString()).contains(BOB);
        assertThat(api.text(ROLE_BINDING, id, "/metadata/annotations/user"))
                .as("what Kubeflow's kfam lists it by")
                .isEqualTo(BOB);
        eventually(() -> assertThat(profiles.get("vision")
                        .at("/status/dashboardContributors")
                        .toString())
                .contains(BOB));
        assertThat(profiles.get("vision").at("/metadata/generation").asInt()).isOne();
        assertThat(cluster.cli().run("access", BOB).orThrow()).contains("vision", "dashboard");
        api.delete(ROLE_BINDING, id);
        api.awaitPresent(ROLE_BINDING, id);

        // A change of role adds the new one first.
        assertDone(first.add(ADA, "vision", BOB, "view"));
        assertDone(first.remove(ADA, "vision", BOB, "edit"));
        assertThat(second.contributorsOf("vision")).containsExactly(ADA + " admin", BOB + " view");
        eventually(() -> assertThat(second.namespacesOf(BOB))
                .containsOnlyOnce("vision view")
                .doesNotContain("vision edit"));

        assertDone(first.remove(ADA, "vision", BOB, "view"));
        assertThat(second.contributorsOf("vision")).containsExactly(ADA + " admin");
        awaitNoAccess(BOB, "vision");
        api.awaitGone(AUTHORIZATION_POLICY, id);
    }

    /** A backup tool makes both objects again, with new UIDs and without the status. */
    @Test
    void contributorsAreKeptThroughARestore() {
        provision("restored");
        assertDone(first.add(ADA, "restored", BOB, "edit"));
        awaitAccess(BOB, "restored");
        JsonNode backup = metadataOf("restored");
        profiles.delete("restored");
        api.awaitGone(NAMESPACE, "restored");

        api.create(
                NAMESPACE,
                "restored",
                "metadata: {labels: %s, annotations: %s}",
                backup.path("labels"),
                backup.path("annotations"));
        provision("restored");

        awaitAccess(BOB, "restored");
        assertThat(second.contributorsOf("restored")).containsExactly(ADA + " admin", BOB + " edit");
    }

    @Test
    void writesThroughBothReplicasAtOnceAreAllKept() {
        provision("busy");
        List<CompletableFuture<HttpResponse<String>>> writes = IntStream.range(0, 12)
                .mapToObj(i -> CompletableFuture.supplyAsync(
                        () -> (i % 2 == 0 ? first : second).add(ADA, "busy", "user" + i + "@example.test", "edit"),
                        work -> new Thread(work).start()))
                .toList();

        writes.forEach(write -> assertDone(write.join()));
        assertThat(first.contributorsOf("busy")).hasSize(13);
    }

    @Test
    void authorityComesFromTheProfileThatHoldsTheNamespace() {
        api.create(NAMESPACE, "payroll", "{}");
        profiles.create("payroll", BOB);
        profiles.awaitReason("payroll", "NamespaceConflict");
        profiles.create(
                "shared",
                ADA,
                "contributors: [{kind: User, name: %s, role: admin}, {kind: User, name: %s, role: edit}]",
                KIM,
                BOB);
        profiles.awaitReady("shared");

        assertRefused(first.add(BOB, "payroll", KIM, "admin"), "Only the owner");
        assertRefused(first.add(ROOT, "payroll", KIM, "admin"), "Only the owner");
        assertRefused(first.add(BOB, "shared", "lee@example.test", "edit"), "Only the owner");
        assertRefused(first.add("", "shared", "lee@example.test", "edit"), "who you are");
        assertRefused(first.add(ADA, "shared", "*", "edit"), "no *");
        assertRefused(first.add(ADA, "shared", "lee@example.test", "cluster-admin"), "admin, edit or view");
        assertRefused(first.remove(ADA, "shared", BOB, "edit"), "spec.contributors");
        assertDone(first.add(KIM, "shared", "lee@example.test", "edit"));
        assertDone(first.remove(ROOT, "shared", "lee@example.test", "edit"));
        assertThat(first.isClusterAdmin(ROOT)).isEqualTo("true");
        assertThat(first.contributorsOf("payroll")).isEmpty();
    }

    @Test
    void kubeflowsBindingsAreListedRemovedAndAdopted() {
        provision("older");
        bindAsKubeflowDoes("older", BOB, "[{kind: User, name: " + BOB + "}]");
        bindAsKubeflowDoes("older", KIM, "[{kind: User, name: " + KIM + "}]");
        bindAsKubeflowDoes("older", "odd@example.test", "[]");
        assertThat(second.contributorsOf("older"))
                .containsExactlyInAnyOrder(ADA + " admin", BOB + " edit", KIM + " edit");
        eventually(() -> assertThat(second.namespacesOf(KIM)).contains("older edit"));

        assertDone(second.remove(ADA, "older", BOB, "edit"));
        assertNoAccess(BOB, "older");

        profiles.edit("older", "contributors: [{kind: User, name: %s, role: edit}]", KIM);
        profiles.awaitReady("older");
        assertThat(api.names(ROLE_BINDING, "older"))
                .filteredOn(name -> name.contains("kim"))
                .hasSize(1);
        profiles.edit("older", "contributors: null");
        profiles.awaitReady("older");
        assertNoAccess(KIM, "older");
    }

    @Test
    void aGroupsMembersAreListedAndABlockEndsTheirAuthority() {
        String member = "cy@example.test";
        api.create(PROFILE_GROUP, "ml", "spec: {members: [%s]}", member);
        profiles.create("grouped", ADA, "contributors: [{kind: Group, name: ml, role: admin}]");
        profiles.awaitReady("grouped");

        eventually(() -> assertThat(second.namespacesOf(member)).containsExactly("grouped admin"));
        assertRefused(second.remove(ADA, "grouped", member, "admin"), "group ml");
        assertDone(second.add(member, "grouped", BOB, "view"));

        cluster.cli().run("block", member).orThrow();
        eventually(() -> assertThat(second.namespacesOf(member)).isEmpty());
        assertRefused(second.add(member, "grouped", KIM, "view"), "Only the owner");
        assertRefused(second.add(ADA, "grouped", member, "view"), "blocked");
    }

    @Test
    void aWildcardAndAnotherProfilesLeftoverCanBeRemoved() {
        provision("leftovers");
        api.create(
                ROLE_BINDING,
                "leftovers/user-example-test-clusterrole-edit",
                "{metadata: {annotations: {user: '*@example.test', role: edit}}, roleRef: {kind: ClusterRole, name: kubeflow-edit}, subjects: [{kind: User, name: '*@example.test'}]}");
        bindAsKubeflowDoes("leftovers", BOB, "[{kind: User, name: " + BOB + "}]");
        api.patch(
                ROLE_BINDING,
                "leftovers/user-bob-example-test-clusterrole-edit",
                "metadata: {labels: {%sprofile: another, app.kubernetes.io/managed-by: profile-operator}}",
                OURS);
        assertThat(first.contributorsOf("leftovers")).hasSize(3);

        Stream.of("*@example.test", BOB).forEach(user -> assertDone(first.remove(ADA, "leftovers", user, "edit")));

        assertThat(api.names(ROLE_BINDING, "leftovers")).noneMatch(name -> name.startsWith("user-"));
    }

    @Test
    void aLongListArrivesWhole() {
        api.create(
                PROFILE_GROUP,
                "crowd",
                "spec: {members: %s}",
                IntStream.range(0, 5000).mapToObj(i -> "member-" + i).toList());
        profiles.create("crowded", ADA, "contributors: [{kind: Group, name: crowd, role: view}]");
        profiles.awaitReady("crowded");

        eventually(() -> assertThat(second.allNamespaces())
                .filteredOn("crowded view"::equals)
                .hasSize(5001));
        assertThat(first.contributorsOf("crowded")).hasSize(5002);
        profiles.delete("crowded");
    }

    @Test
    void badRequestsGetOneSentenceAndNoSecretIsKept() {
        assertThat(first.send("GET", "/kfam/", "", "").body()).isEqualTo("Hello World!");
        assertThat(first.send("GET", "/kfam/v2/" + BOB, BOB, "").statusCode()).isEqualTo(404);
        assertThat(first.send("PUT", "/kfam/v1/bindings", BOB, "").statusCode()).isEqualTo(405);
        assertThat(first.send("POST", "/kfam/v1/bindings", BOB, "x".repeat(100_000))
                        .statusCode())
                .isEqualTo(413);
        assertRefused(first.send("POST", "/kfam/v1/bindings", BOB, "{"), "JSON object");
        assertRefused(first.send("POST", "/kfam/v1/bindings", BOB, "[".repeat(10_000)), "JSON object");

        assertThat(first.send("GET", "/metrics", "", "").body())
                .contains("profile_operator_kfam_requests_total")
                .doesNotContain("example.test", "secret-");
        assertThat(operator.log() + standby.log())
                .doesNotContain("secret-token", "secret-cookie", "unexpected failure");
    }

    private void bindAsKubeflowDoes(String namespace, String user, String subjects) {
        api.create(
                ROLE_BINDING,
                namespace + "/user-" + user.replaceAll("\\W", "-") + "-clusterrole-edit",
                "{metadata: {annotations: {user: %s, role: edit}}, roleRef: {kind: ClusterRole, name: kubeflow-edit}, subjects: %s}",
                user,
                subjects);
    }

    private void provision(String name) {
        profiles.create(name, ADA);
        profiles.awaitReady(name);
    }

    private static void assertDone(HttpResponse<String> response) {
        assertThat(response.statusCode()).as(response.body()).isEqualTo(200);
    }

    private static void assertRefused(HttpResponse<String> response, String why) {
        assertThat(response.statusCode()).as(response.body()).isEqualTo(403);
        assertThat(response.body()).contains(why).endsWith(".").hasLineCount(1);
    }
}
