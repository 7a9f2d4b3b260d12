package org.kubeflow.profiles.api;

import java.util.List;
import io.quarkus.runtime.annotations.RegisterForReflection;

@RegisterForReflection
public record ServiceAccountSpec(String name, List<String> clusterRoles) {}
