package org.kubeflow.profiles.desired;

import java.util.Map;
import java.util.Set;
import org.jspecify.annotations.Nullable;
import org.kubeflow.profiles.api.Profile;
import org.kubeflow.profiles.api.ProfileClassSpec;
import org.kubeflow.profiles.api.ResourceKind;
import org.kubeflow.profiles.config.Settings;

/**
 * Everything that the desired objects depend on.
 *
 * @param fileLabels the content of the labels file
 * @param authorizationPolicy Istio's kind; none without Istio
 * @param sccsWithoutRole the requested SCCs for which OpenShift ships no ClusterRole
 *
 */
public record Inputs(
        Profile profile,
        String namespace,
        Settings settings,
        Map<String, String> fileLabels,
        @Nullable ResolvedClass profileClass,
        @Nullable ResourceKind authorizationPolicy,
        boolean sccServed,
        Set<String> sccsWithoutRole,
        NamespaceState namespaceState) {
    /**
     * What is known of the namespace itself.
     *
     * @param labels those that it has now
     * @param importedWithoutPolicy whether it was imported, and does not have the owner's AuthorizationPolicy
     */
    public record NamespaceState(Map<String, String> labels, boolean createdByOperator, boolean importedWithoutPolicy) {
        public static final NamespaceState NEW = new NamespaceState(Map.of(), true, false);
    }

    /** The class's spec; an empty one without a class. */
    ProfileClassSpec defaults() {
        return profileClass == null
                ? ResolvedClass.NO_DEFAULTS
                : profileClass.source().spec();
    }

    /** What to put before a path in the class's spec, so that a message says where to look. */
    String inClass() {
        return profileClass == null
                ? ""
                : "ProfileClass " + profileClass.source().name() + " ";
    }
}
