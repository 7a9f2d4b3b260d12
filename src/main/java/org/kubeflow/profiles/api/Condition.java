package org.kubeflow.profiles.api;

import com.fasterxml.jackson.annotation.JsonInclude;
import com.fasterxml.jackson.annotation.JsonPropertyDescription;
import io.fabric8.generator.annotation.Pattern;
import io.fabric8.generator.annotation.Required;
import io.fabric8.generator.annotation.Size;
import io.quarkus.runtime.annotations.RegisterForReflection;

/** Kubernetes' metav1.Condition. */
@RegisterForReflection
public record Condition(
        @JsonPropertyDescription("Ready, Reconciling, Stalled, Suspended, or the name of an optional part.")
        @Required
        @Size(max = 316)
        String type,

        @JsonPropertyDescription("True, False or Unknown.") @Required @Pattern("^(True|False|Unknown)$")
        String status,

        @JsonPropertyDescription("The cause, as one CamelCase word.") @Size(max = 1024)
        String reason,

        @JsonPropertyDescription("What is wrong and how to fix it.")
        @Size(max = 4096)
        @JsonInclude(JsonInclude.Include.ALWAYS)
        String message,

        @JsonPropertyDescription("The generation that this condition describes.")
        long observedGeneration,

        @JsonPropertyDescription("When the status last changed, in RFC 3339 form.") @Size(max = 64)
        String lastTransitionTime) {
    public static final String READY = "Ready";
    public static final String RECONCILING = "Reconciling";
    public static final String STALLED = "Stalled";
    public static final String SUSPENDED = "Suspended";

    public boolean holds() {
        return status.equals("True");
    }
}
