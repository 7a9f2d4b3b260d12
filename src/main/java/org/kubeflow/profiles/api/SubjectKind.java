package org.kubeflow.profiles.api;

import com.fasterxml.jackson.annotation.JsonProperty;
import io.quarkus.runtime.annotations.RegisterForReflection;

@RegisterForReflection
public enum SubjectKind {
    @JsonProperty("User")
    USER,
    @JsonProperty("Group")
    GROUP,
    @JsonProperty("ServiceAccount")
    SERVICE_ACCOUNT;

    public String text() {
        return switch (this) {
            case USER -> "User";
            case GROUP -> "Group";
            case SERVICE_ACCOUNT -> "ServiceAccount";
        };
    }
}
