package org.kubeflow.profiles.api;

import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;
import io.quarkus.runtime.annotations.RegisterForReflection;

/** Kubernetes' ResourceQuotaSpec, with quantities left as text so that a bad one can be reported. */
@RegisterForReflection
public record QuotaSpec(Map<String, String> hard, List<String> scopes, @Nullable ScopeSelector scopeSelector) {
    public static final QuotaSpec NONE = new QuotaSpec(Map.of(), List.of(), null);

    public record ScopeSelector(List<ScopeRequirement> matchExpressions) {}

    public record ScopeRequirement(String scopeName, String operator, List<String> values) {}
}
