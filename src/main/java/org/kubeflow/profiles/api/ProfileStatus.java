package org.kubeflow.profiles.api;

import java.util.List;
import org.jspecify.annotations.Nullable;
import java.util.Optional;
import io.quarkus.runtime.annotations.RegisterForReflection;

@RegisterForReflection
public record ProfileStatus(
        long observedGeneration,
        String namespace,
        String namespaceUID,
        @Nullable DeletionPolicy deletionPolicy,
        List<Condition> conditions,
        List<PermissionRule> missingPermissions) {

    public Optional<Condition> condition(String type) {
        return conditions.stream().filter(condition -> condition.type().equals(type)).findFirst();
    }
}
