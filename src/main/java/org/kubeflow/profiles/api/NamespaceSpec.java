package org.kubeflow.profiles.api;

import com.fasterxml.jackson.annotation.JsonPropertyDescription;
import io.fabric8.generator.annotation.Pattern;
import io.fabric8.generator.annotation.Size;
import io.quarkus.runtime.annotations.RegisterForReflection;
import java.util.Map;

@RegisterForReflection
public record NamespaceSpec(
        @JsonPropertyDescription(
                "The name of the namespace. Needs the setting namespace.allow-user-defined, and counts only until a name is chosen.")
        @Size(max = 63)
        @Pattern(Schema.DNS_LABEL)
        String name,

        @JsonPropertyDescription("Labels whose keys the setting namespace.allowed-keys permits.") @Size(max = 64)
        Map<String, String> labels,

        @JsonPropertyDescription("Annotations whose keys the setting namespace.allowed-keys permits.") @Size(max = 64)
        Map<String, String> annotations) {
    public static final NamespaceSpec NONE = new NamespaceSpec("", Map.of(), Map.of());
}
