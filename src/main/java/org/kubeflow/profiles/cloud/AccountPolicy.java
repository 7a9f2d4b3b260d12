package org.kubeflow.profiles.cloud;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import java.util.stream.Stream;
import org.kubeflow.profiles.api.CloudGrant;
import org.kubeflow.profiles.api.Json;

/** A Google service account's IAM policy. An edit touches only the bindings of one role that have no condition. */
record AccountPolicy(JsonNode document) implements Iam.Policy {
    static final String ROLE = "roles/iam.workloadIdentityUser";

    @Override
    public AccountPolicy granting(String member) {
        if (bindings(document)
                .anyMatch(binding -> Json.strings(binding.path("members")).contains(member))) {
            return this;
        }
        ObjectNode edited = document.deepCopy();
        bindings(edited)
                .findFirst()
                .orElseGet(
                        () -> edited.withArrayProperty("bindings").addObject().put("role", ROLE))
                .withArrayProperty("members")
                .add(member);
        return new AccountPolicy(edited);
    }

    /** Kubeflow's controller added the member once in each reconciliation. IAM refuses a binding without members. */
    @Override
    public AccountPolicy revoking(String member) {
        ObjectNode edited = document.deepCopy();
        bindings(edited)
                .forEach(binding -> binding.withArrayProperty("members")
                        .removeIf(each -> each.asText().equals(member)));
        if (edited.equals(document)) {
            return this;
        }
        if (edited.withArrayProperty("bindings")
                .removeIf(binding -> isOurs(binding) && binding.path("members").isEmpty())
                .isEmpty()) {
            edited.remove("bindings");
        }
        return new AccountPolicy(edited);
    }

    @Override
    public String stateOf(String member) {
        return CloudGrant.GRANTED;
    }

    private static Stream<ObjectNode> bindings(JsonNode document) {
        return document.path("bindings")
                .valueStream()
                .filter(AccountPolicy::isOurs)
                .map(ObjectNode.class::cast);
    }

    private static boolean isOurs(JsonNode binding) {
        return binding.path("role").asText().equals(ROLE) && !binding.hasNonNull("condition");
    }
}
