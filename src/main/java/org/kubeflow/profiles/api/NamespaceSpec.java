package org.kubeflow.profiles.api;

import java.util.Map;
import io.quarkus.runtime.annotations.RegisterForReflection;

@RegisterForReflection
public record NamespaceSpec(String name, Map<String, String> labels, Map<String, String> annotations) {
    public static final NamespaceSpec NONE = new NamespaceSpec("", Map.of(), Map.of());
}
