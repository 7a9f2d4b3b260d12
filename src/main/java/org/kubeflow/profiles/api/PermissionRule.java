package org.kubeflow.profiles.api;

import com.fasterxml.jackson.annotation.JsonPropertyDescription;
import io.quarkus.runtime.annotations.RegisterForReflection;
import java.util.List;

/** An RBAC rule and the namespace where it applies; none means the whole cluster. */
@RegisterForReflection
public record PermissionRule(
        @JsonPropertyDescription("Where the permission is needed. Absent means the whole cluster.")
        String namespace,

        @JsonPropertyDescription("The API groups; the empty string is the core group.")
        List<String> apiGroups,

        @JsonPropertyDescription("The resources and subresources.")
        List<String> resources,

        @JsonPropertyDescription("The names of the objects. Absent means all.")
        List<String> resourceNames,

        @JsonPropertyDescription("The paths that are not resources.")
        List<String> nonResourceURLs,

        @JsonPropertyDescription("The verbs.") List<String> verbs) {}
