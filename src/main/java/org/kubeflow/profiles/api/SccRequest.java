package org.kubeflow.profiles.api;

import java.util.List;
import org.jspecify.annotations.Nullable;
import io.quarkus.runtime.annotations.RegisterForReflection;

@RegisterForReflection
public record SccRequest(String name, @Nullable Long runAsUser, List<String> serviceAccounts) {
    /** The start of the name of every SCC that the operator makes, and of its ClusterRole. */
    public static final String GENERATED_PREFIX = "profile-uid-";

    public String sccName() {
        return runAsUser == null ? name : GENERATED_PREFIX + runAsUser;
    }
}
