package org.kubeflow.profiles.api;

import com.fasterxml.jackson.annotation.JsonPropertyDescription;
import io.fabric8.generator.annotation.Required;
import io.fabric8.generator.annotation.Size;
import io.quarkus.runtime.annotations.RegisterForReflection;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** Kubernetes' ResourceQuotaSpec, with quantities left as text so that a bad one can be reported. */
@RegisterForReflection
public record QuotaSpec(
        @JsonPropertyDescription("The most of each resource that the namespace may use.")
        @Size(max = 256)
        @Schema.Quantities
        Map<String, String> hard,

        @JsonPropertyDescription("Count only the objects that match all of these scopes.") @Size(max = 32)
        List<String> scopes,

        @JsonPropertyDescription("Count only the objects that match these expressions.") @Schema.Atomic @Nullable
        ScopeSelector scopeSelector) {
    public static final QuotaSpec NONE = new QuotaSpec(Map.of(), List.of(), null);

    public record ScopeSelector(
            @JsonPropertyDescription("The expressions, which must all match.") @Size(max = 32)
            List<ScopeRequirement> matchExpressions) {}

    public record ScopeRequirement(
            @JsonPropertyDescription("The scope, such as PriorityClass.") @Required @Size(max = 253)
            String scopeName,

            @JsonPropertyDescription("In, NotIn, Exists or DoesNotExist.") @Required @Size(max = 63)
            String operator,

            @JsonPropertyDescription("The values for In and NotIn.") @Size(max = 256)
            List<String> values) {}
}
