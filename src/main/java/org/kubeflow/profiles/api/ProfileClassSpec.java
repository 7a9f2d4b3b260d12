package org.kubeflow.profiles.api;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.annotation.JsonProperty;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;
import io.quarkus.runtime.annotations.RegisterForReflection;

@RegisterForReflection
public record ProfileClassSpec(
        @Nullable QuotaSpec resourceQuotaSpec,
        Map<String, String> maxQuota,
        @Nullable LimitRangeSpec limitRangeSpec,
        @Nullable NamespaceDefaults namespace,
        List<ServiceAccountSpec> serviceAccounts,
        List<SccRequest> securityContextConstraints,
        @Nullable DeletionPolicy deletionPolicy,
        List<Resource> resources,
        List<Copy> copies,
        boolean networkIsolation,
        List<String> systemNamespaces) {

    public record NamespaceDefaults(Map<String, String> labels, Map<String, String> annotations) {}

    public record Resource(@Nullable JsonNode object, @Nullable Policy policy) {}

    public enum Policy {
        @JsonProperty("Sync")
        SYNC,
        @JsonProperty("CreateOnce")
        CREATE_ONCE
    }

    public record Copy(@Nullable CopyKind kind, String name) {}

    public enum CopyKind {
        @JsonProperty("Secret")
        SECRET,
        @JsonProperty("ConfigMap")
        CONFIG_MAP
    }
}
