package org.kubeflow.profiles.api;

import com.fasterxml.jackson.annotation.JsonPropertyDescription;
import io.fabric8.generator.annotation.Pattern;
import io.fabric8.generator.annotation.Required;
import io.fabric8.generator.annotation.Size;
import io.quarkus.runtime.annotations.RegisterForReflection;

@RegisterForReflection
public record PullSecret(
        @JsonPropertyDescription("The name of a Secret in the namespace.")
        @Required
        @Size(max = 253)
        @Pattern(Schema.DNS_SUBDOMAIN)
        String name) {}
