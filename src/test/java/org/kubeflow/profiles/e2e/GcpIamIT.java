package org.kubeflow.profiles.e2e;

import static org.assertj.core.api.Assertions.assertThat;
import static org.kubeflow.profiles.harness.Eventually.consistently;

import com.fasterxml.jackson.databind.JsonNode;
import java.time.Duration;
import java.util.List;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;
import org.kubeflow.profiles.harness.GcpStandIn;
import org.kubeflow.profiles.harness.Json;

/** The policies of service accounts in another project than the cluster's, in a stand-in. */
class GcpIamIT extends NamespaceSuite {
    private static final String ROLE = "roles/iam.workloadIdentityUser";

    private GcpStandIn gcp;

    @Override
    protected void startOperator() {
        gcp = new GcpStandIn(cluster);
        gcp.serve(operator)
                .set("plugins.gcp.allowed-accounts", account("<namespace>") + "," + account("shared"))
                .start();
    }

    @AfterEach
    void everyWriteHadAnEtagAndVersion3() {
        gcp.mostMembers = 1500;
        assertThat(gcp.mistakes()).isEmpty();
    }

    @Test
    void aGrantGetsThroughEveryMishapAndLeavesConditionalBindingsAlone() {
        JsonNode conditional = Json.yaml(
                "{role: %s, members: ['%s'], condition: {title: nights, expression: 'true'}}", ROLE, member("vision"));
        gcp.put(account("vision"), Json.tree(List.of(conditional)));
        gcp.expect(GcpStandIn.Mishap.values());
        create("vision", "vision");
        profiles.awaitReady("vision");

        JsonNode rivals = Json.yaml("{role: roles/viewer, members: ['user:rival@example.test']}");
        assertThat(gcp.bindingsOf(account("vision")))
                .containsExactly(conditional, rivals, Json.yaml("{role: %s, members: ['%s']}", ROLE, member("vision")));
        int writes = gcp.writes();
        operator.restart();
        consistently(Duration.ofSeconds(3), () -> assertThat(gcp.writes()).isEqualTo(writes));

        profiles.delete("vision");
        assertThat(gcp.bindingsOf(account("vision"))).containsExactly(conditional, rivals);
    }

    @Test
    void kubeflowsDuplicatesAreAllRevoked() {
        gcp.put(
                account("older"),
                Json.yaml("[{role: %1$s, members: ['%2$s']}, {role: %1$s, members: ['%2$s']}]", ROLE, member("older")));
        create("older", "older");
        profiles.awaitReady("older");

        profiles.edit("older", "plugins: null");
        profiles.awaitReady("older");
        assertThat(gcp.bindingsOf(account("older"))).isEmpty();
    }

    @Test
    void aFullPolicyIsReportedUntilThereIsRoom() {
        gcp.put(account("shared"), Json.yaml("[]"));
        gcp.mostMembers = 1;
        create("early", "shared");
        profiles.awaitReady("early");
        create("late", "shared");
        assertThat(profiles.awaitReason("late", "ApplyFailed")).contains("the policy is full");

        profiles.delete("early");
        profiles.awaitReady("late");
        assertThat(gcp.bindingsOf(account("shared")).at("/0/members")).isEqualTo(Json.tree(List.of(member("late"))));
    }

    @Test
    void theConditionGivesTheCloudsAnswer() {
        gcp.forbid(account("forbidden"));
        create("forbidden", "forbidden");
        create("missing", "missing");
        create("sly", "vision");

        assertThat(profiles.awaitReason("forbidden", "ApplyFailed")).contains("403 PERMISSION_DENIED");
        profiles.awaitReason("missing", "ApplyFailed");
        assertThat(profiles.condition("missing", "CloudIdentity")
                        .path("message")
                        .asText())
                .contains("404 NOT_FOUND");
        profiles.awaitReason("sly", "NotAllowed");
        profiles.delete("missing");
    }

    private void create(String profile, String account) {
        profiles.create(
                profile, ADA, "plugins: [{kind: WorkloadIdentity, spec: {gcpServiceAccount: %s}}]", account(account));
    }

    private static String account(String name) {
        return name + "@other-project.iam.gserviceaccount.com";
    }

    private static String member(String namespace) {
        return "serviceAccount:" + GcpStandIn.POOL + "[" + namespace + "/default-editor]";
    }
}
