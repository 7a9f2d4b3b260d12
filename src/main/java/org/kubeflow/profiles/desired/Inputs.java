package org.kubeflow.profiles.desired;

import java.util.Map;
import org.jspecify.annotations.Nullable;
import org.kubeflow.profiles.api.FieldPath;
import org.kubeflow.profiles.api.Profile;
import org.kubeflow.profiles.api.ProfileClassSpec;
import org.kubeflow.profiles.api.ResourceKind;
import org.kubeflow.profiles.config.Settings;

/**
 * Everything that the desired objects depend on.
 *
 * @param fileLabels the content of the labels file
 * @param authorizationPolicy Istio's kind; none without Istio
 * @param classKnown false when the Profile has a class that is missing or could not be read
 *
 */
public record Inputs(
        Profile profile,
        String namespace,
        Settings settings,
        Map<String, String> fileLabels,
        @Nullable ResolvedClass profileClass,
        boolean classKnown,
        @Nullable ResourceKind authorizationPolicy,
        DesiredPart sccs,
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
    public ProfileClassSpec defaults() {
        return profileClass == null
                ? ResolvedClass.NO_DEFAULTS
                : profileClass.source().spec();
    }

    FieldPath inClass(String path) {
        return new FieldPath(profileClass == null ? "" : profileClass.source().name(), path);
    }
}
