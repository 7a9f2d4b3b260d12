package org.kubeflow.profiles.api;

import com.fasterxml.jackson.annotation.JsonProperty;
import com.fasterxml.jackson.annotation.JsonPropertyDescription;
import io.fabric8.generator.annotation.Required;
import io.fabric8.generator.annotation.Size;
import io.quarkus.runtime.annotations.RegisterForReflection;
import java.util.List;
import java.util.Map;

/** Kubernetes' LimitRangeSpec, with quantities left as text so that a bad one can be reported. */
@RegisterForReflection
public record LimitRangeSpec(
        @JsonPropertyDescription("The limits, one entry for each type of object.") @Size(max = 16)
        List<Limit> limits) {
    public record Limit(
            @JsonPropertyDescription("Container, Pod or PersistentVolumeClaim.") @Required @Size(min = 1, max = 317)
            String type,

            @JsonPropertyDescription("The most of each resource.") @Size(max = 256) @Schema.Quantities
            Map<String, String> max,

            @JsonPropertyDescription("The least of each resource.") @Size(max = 256) @Schema.Quantities
            Map<String, String> min,

            @JsonPropertyDescription("The limit of a container that states none.")
            @Size(max = 256)
            @Schema.Quantities
            @JsonProperty("default")
            Map<String, String> defaultLimit,

            @JsonPropertyDescription("The request of a container that states none.") @Size(max = 256) @Schema.Quantities
            Map<String, String> defaultRequest,

            @JsonPropertyDescription("The greatest ratio of limit to request.") @Size(max = 256) @Schema.Quantities
            Map<String, String> maxLimitRequestRatio) {}
}
