package org.kubeflow.profiles.api;

import com.fasterxml.jackson.annotation.JsonPropertyDescription;
import io.fabric8.generator.annotation.Pattern;
import io.fabric8.generator.annotation.Required;
import io.fabric8.generator.annotation.Size;
import io.quarkus.runtime.annotations.RegisterForReflection;
import java.util.List;

@RegisterForReflection
public record ServiceAccountSpec(
        @JsonPropertyDescription("The name of the service account.")
        @Required
        @Size(max = 253)
        @Pattern(Schema.DNS_SUBDOMAIN)
        String name,

        @JsonPropertyDescription("ClusterRoles from the setting roles.allowed, bound to the account in the namespace.")
        @Size(max = 16)
        @Schema.Unique
        List<@Size(min = 1, max = 253) String> clusterRoles) {}
