package org.kubeflow.profiles.api;

import com.fasterxml.jackson.annotation.JsonProperty;
import com.fasterxml.jackson.annotation.JsonPropertyDescription;
import io.fabric8.generator.annotation.Max;
import io.fabric8.generator.annotation.Min;
import io.fabric8.generator.annotation.Size;
import io.quarkus.runtime.annotations.RegisterForReflection;
import java.util.Map;
import org.jspecify.annotations.Nullable;

@RegisterForReflection
public record Budget(
        @JsonPropertyDescription("Class, the default, for one budget that all share, or Owner for one for each owner.")
        @Nullable
        Per per,

        @JsonPropertyDescription("The most of each resource that the quotas may add up to.")
        @Size(max = 256)
        @Schema.Quantities
        Map<String, String> hard,

        @JsonPropertyDescription("The most Profiles that may have a namespace.")
        @Min(0)
        @Max(Integer.MAX_VALUE)
        @Nullable
        Long maxProfiles) {

    public enum Per {
        @JsonProperty("Class")
        CLASS,
        @JsonProperty("Owner")
        OWNER
    }
}
