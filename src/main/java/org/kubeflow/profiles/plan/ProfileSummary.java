package org.kubeflow.profiles.plan;

import java.util.List;
import org.kubeflow.profiles.api.Profile;
import org.kubeflow.profiles.api.ProfileStatus;
import org.kubeflow.profiles.api.SccRequest;

/**
 * What other Profiles need to know of one.
 *
 * @param sccs the names of the SCCs that its own spec asks for
 * @param settled whether the status already speaks of this generation
 */
public record ProfileSummary(
        String name,
        String uid,
        String namespace,
        String namespaceUid,
        String className,
        List<String> sccs,
        long generation,
        boolean deleting,
        boolean settled) {
    public static ProfileSummary of(Profile profile) {
        ProfileStatus status = profile.status();
        return new ProfileSummary(
                profile.name(),
                profile.uid(),
                // One string serves for both, as it does for most of 10,000 Profiles.
                status.namespace().equals(profile.name()) ? profile.name() : status.namespace(),
                status.namespaceUID(),
                profile.spec().className(),
                List.copyOf(profile.spec().securityContextConstraints().stream()
                        .map(SccRequest::sccName)
                        .toList()),
                profile.generation(),
                profile.deleting(),
                !profile.deleting() && status.observedGeneration() == profile.generation());
    }
}
