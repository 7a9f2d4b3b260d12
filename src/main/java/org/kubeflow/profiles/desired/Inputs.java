package org.kubeflow.profiles.desired;

import com.fasterxml.jackson.databind.JsonNode;
import java.time.Instant;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.jspecify.annotations.Nullable;
import org.kubeflow.profiles.api.DashboardContributor;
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
        NamespaceState namespaceState,
        Groups groups,
        Instant now) {

    /** For a Profile that is in no cluster. */
    public Inputs(
            Profile profile,
            String namespace,
            Settings settings,
            Map<String, String> fileLabels,
            @Nullable ResolvedClass profileClass,
            boolean classKnown,
            @Nullable ResourceKind authorizationPolicy,
            DesiredPart sccs,
            NamespaceState namespaceState) {
        this(
                profile,
                namespace,
                settings,
                fileLabels,
                profileClass,
                classKnown,
                authorizationPolicy,
                sccs,
                namespaceState,
                Groups.NONE,
                Instant.EPOCH);
    }

    /**
     * What is known of the namespace itself.
     *
     * @param labels those that it has now
     * @param importedWithoutPolicy whether it was imported, and does not have the owner's AuthorizationPolicy
     * @param labelsFromBefore the keys of the labels that an imported namespace has from somebody else
     * @param keptAtImport see {@link ImportedContent}
     * @param heldQuota what to keep in place of a quota that does not fit the budget; empty for the live one
     */
    public record NamespaceState(
            Map<String, String> labels,
            boolean createdByOperator,
            boolean importedWithoutPolicy,
            List<DashboardContributor> dashboardContributors,
            Set<String> labelsFromBefore,
            Set<String> keptAtImport,
            @Nullable JsonNode heldQuota) {
        public static final NamespaceState NEW =
                new NamespaceState(Map.of(), true, false, List.of(), Set.of(), Set.of(), null);

        public NamespaceState keeping(Set<String> atImport) {
            return new NamespaceState(
                    labels,
                    createdByOperator,
                    importedWithoutPolicy,
                    dashboardContributors,
                    labelsFromBefore,
                    atImport,
                    heldQuota);
        }

        public NamespaceState holding(JsonNode quota) {
            return new NamespaceState(
                    labels,
                    createdByOperator,
                    importedWithoutPolicy,
                    dashboardContributors,
                    labelsFromBefore,
                    keptAtImport,
                    quota);
        }
    }

    public Inputs with(NamespaceState other) {
        return new Inputs(
                profile,
                namespace,
                settings,
                fileLabels,
                profileClass,
                classKnown,
                authorizationPolicy,
                sccs,
                other,
                groups,
                now);
    }

    Membership membership() {
        return Membership.of(
                profile,
                namespace,
                namespaceState.dashboardContributors(),
                groups,
                Lifetime.of(profile, profileClass == null ? null : profileClass.source(), classKnown, now));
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
