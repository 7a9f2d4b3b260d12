package org.kubeflow.profiles.cloud;

import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import java.util.List;
import java.util.stream.IntStream;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;
import org.kubeflow.profiles.harness.Dice;
import org.kubeflow.profiles.harness.Json;

/** Edits of random policies of a Google service account. */
class AccountPolicyTest {
    private static final String MEMBER = "serviceAccount:pool.svc.id.goog[vision/default-editor]";
    private static final List<String> BINDINGS = """
   {role: roles/viewer, members: ['MEMBER']}
   {role: ROLE, members: ['MEMBER'], condition: {title: nights, expression: 'true'}}
   {role: ROLE, members: ['user:ada@example.test']}
   {role: ROLE, members: ['user:bob@example.test', 'user:kim@example.test'], unknown: kept}
   """.lines().toList();

    static IntStream seeds() {
        return IntStream.range(0, 60);
    }

    @ParameterizedTest
    @MethodSource("seeds")
    void grantingAddsOneMemberOnceAndRevokingUndoesIt(int seed) {
        var dice = new Dice(seed);
        List<String> bindings = dice.shuffled(dice.some(BINDINGS));
        AccountPolicy before = policy(bindings);

        AccountPolicy granted = before.granting(MEMBER);

        assertThat(before).isEqualTo(policy(bindings));
        assertThat(granted.document()
                        .path("bindings")
                        .valueStream()
                        .filter(binding ->
                                binding.path("role").asText().equals(AccountPolicy.ROLE) && !binding.has("condition"))
                        .flatMap(binding -> binding.path("members").valueStream())
                        .map(JsonNode::asText))
                .containsOnlyOnce(MEMBER);
        assertThat(granted.granting(MEMBER)).isEqualTo(granted);
        assertThat(granted.revoking(MEMBER)).isEqualTo(before);
        assertThat(before.revoking(MEMBER)).isEqualTo(before);
    }

    private static AccountPolicy policy(List<String> bindings) {
        return new AccountPolicy(Json.yaml(
                "{etag: x, auditConfigs: [{service: allServices}]%s}",
                bindings.isEmpty()
                        ? ""
                        : ", bindings: "
                                + bindings.toString().replace("MEMBER", MEMBER).replace("ROLE", AccountPolicy.ROLE)));
    }
}
