package org.kubeflow.profiles.api;

import com.fasterxml.jackson.annotation.JsonProperty;
import java.util.List;
import java.util.Map;
import io.quarkus.runtime.annotations.RegisterForReflection;

/** Kubernetes' LimitRangeSpec, with quantities left as text so that a bad one can be reported. */
@RegisterForReflection
public record LimitRangeSpec(List<Limit> limits) {
    public record Limit(
            String type,
            Map<String, String> max,
            Map<String, String> min,
            @JsonProperty("default") Map<String, String> defaultLimit,
            Map<String, String> defaultRequest,
            Map<String, String> maxLimitRequestRatio) {}
}
