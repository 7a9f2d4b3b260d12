package org.kubeflow.profiles.api;

import java.util.List;
import io.quarkus.runtime.annotations.RegisterForReflection;

@RegisterForReflection
public record ProfileClassStatus(
        long observedGeneration,
        int profiles,
        int upToDateProfiles,
        List<Condition> conditions,
        List<PermissionRule> missingPermissions) {}
