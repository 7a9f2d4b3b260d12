package org.kubeflow.profiles.cache;

import com.fasterxml.jackson.annotation.JsonIgnoreProperties;
import com.fasterxml.jackson.databind.JsonNode;
import io.fabric8.kubernetes.client.CustomResource;
import io.fabric8.kubernetes.model.annotation.Group;
import io.fabric8.kubernetes.model.annotation.Kind;
import io.fabric8.kubernetes.model.annotation.Plural;
import io.fabric8.kubernetes.model.annotation.Version;
import io.quarkus.runtime.annotations.RegisterForReflection;
import org.kubeflow.profiles.plan.ProfileSummary;

/** A Profile as the SDK's queue sees it: only a name. The reconciler reads the rest from {@link ProfileStore}. */
@Group("kubeflow.org")
@Version("v1")
@Kind("Profile")
@Plural("profiles")
@JsonIgnoreProperties(ignoreUnknown = true)
@RegisterForReflection
public class ProfileResource extends CustomResource<JsonNode, JsonNode> {
    private static final long serialVersionUID = 1;

    public static ProfileResource of(ProfileSummary profile) {
        var resource = new ProfileResource();
        resource.getMetadata().setName(profile.name());
        resource.getMetadata().setUid(profile.uid());
        // The SDK puts it in the logging context, which takes no null.
        resource.getMetadata().setResourceVersion("");
        return resource;
    }
}
