package org.kubeflow.profiles.api;

import com.fasterxml.jackson.annotation.JsonPropertyDescription;
import io.fabric8.generator.annotation.Size;
import io.quarkus.runtime.annotations.RegisterForReflection;
import java.util.List;
import java.util.Map;

@RegisterForReflection
public record BudgetStatus(
        @JsonPropertyDescription("What all the Profiles are charged, and under profiles their number.") @Size(max = 257)
        Map<String, String> granted,

        @JsonPropertyDescription("What is left of a budget for the whole class.") @Size(max = 257)
        Map<String, String> left,

        @JsonPropertyDescription("The same for each owner, where the budget is per owner. The first 100 by name.")
        @Size(max = BudgetStatus.MOST_OWNERS)
        List<Owner> owners) {

    public static final int MOST_OWNERS = 100;

    public record Owner(
            @JsonPropertyDescription("The owner's name.") @Size(max = 512)
            String name,

            @JsonPropertyDescription("What this owner's Profiles are charged.") @Size(max = 257)
            Map<String, String> granted,

            @JsonPropertyDescription("What is left for this owner.") @Size(max = 257)
            Map<String, String> left) {}
}
