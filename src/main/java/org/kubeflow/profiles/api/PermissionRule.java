package org.kubeflow.profiles.api;

import java.util.List;
import io.quarkus.runtime.annotations.RegisterForReflection;

/** An RBAC rule and the namespace where it applies; none means the whole cluster. */
@RegisterForReflection
public record PermissionRule(
        String namespace,
        List<String> apiGroups,
        List<String> resources,
        List<String> resourceNames,
        List<String> nonResourceURLs,
        List<String> verbs) {}
