package org.kubeflow.profiles.api;

import com.fasterxml.jackson.annotation.JsonInclude;
import io.quarkus.runtime.annotations.RegisterForReflection;

/** Kubernetes' metav1.Condition. */
@RegisterForReflection
public record Condition(String type, String status, String reason, @JsonInclude(JsonInclude.Include.ALWAYS) String message, long observedGeneration, String lastTransitionTime) {
    public static final String READY = "Ready";
    public static final String RECONCILING = "Reconciling";
    public static final String STALLED = "Stalled";
    public static final String SUSPENDED = "Suspended";

    public boolean holds() {
        return status.equals("True");
    }
}
