package org.kubeflow.profiles.api;

import com.fasterxml.jackson.annotation.JsonProperty;
import io.quarkus.runtime.annotations.RegisterForReflection;

/** What happens to the namespace when its Profile is deleted. */
@RegisterForReflection
public enum DeletionPolicy {
    @JsonProperty("Retain")
    RETAIN,
    @JsonProperty("Delete")
    DELETE;

    public String text() {
        return this == RETAIN ? "Retain" : "Delete";
    }
}
