package org.kubeflow.profiles.api;

import org.jspecify.annotations.Nullable;
import io.quarkus.runtime.annotations.RegisterForReflection;

@RegisterForReflection
public record Subject(@Nullable SubjectKind kind, String name, String namespace, String apiGroup) {
    public static Subject user(String name) {
        return new Subject(SubjectKind.USER, name, "", "");
    }
}
