package org.kubeflow.profiles.api;

import com.fasterxml.jackson.databind.JsonNode;
import org.jspecify.annotations.Nullable;
import io.quarkus.runtime.annotations.RegisterForReflection;

@RegisterForReflection
public record Plugin(String apiVersion, String kind, @Nullable JsonNode spec) {}
