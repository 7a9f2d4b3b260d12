package org.kubeflow.profiles.cache;

import com.fasterxml.jackson.annotation.JsonIgnoreProperties;
import com.fasterxml.jackson.databind.JsonNode;
import io.fabric8.kubernetes.client.CustomResource;
import io.fabric8.kubernetes.model.annotation.Group;
import io.fabric8.kubernetes.model.annotation.Kind;
import io.fabric8.kubernetes.model.annotation.Plural;
import io.fabric8.kubernetes.model.annotation.Version;
import io.quarkus.runtime.annotations.RegisterForReflection;

/** A Profile as the SDK's informer sees it. Spec and status stay raw, so that nothing stored can stop that informer. */
@Group("kubeflow.org")
@Version("v1")
@Kind("Profile")
@Plural("profiles")
@JsonIgnoreProperties(ignoreUnknown = true)
@RegisterForReflection
public class ProfileResource extends CustomResource<JsonNode, JsonNode> {
    private static final long serialVersionUID = 1;
}
