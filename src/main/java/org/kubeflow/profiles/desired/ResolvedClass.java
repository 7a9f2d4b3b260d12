package org.kubeflow.profiles.desired;

import com.fasterxml.jackson.databind.JsonNode;
import java.util.Map;
import java.util.Set;
import org.kubeflow.profiles.api.Json;
import org.kubeflow.profiles.api.Kinds;
import org.kubeflow.profiles.api.ProfileClass;
import org.kubeflow.profiles.api.ProfileClassSpec;
import org.kubeflow.profiles.api.ResourceKind;

/**
 * A ProfileClass with what had to be looked up for it.
 *
 * @param kinds the served kinds among those of its resources
 * @param sources the objects that it copies, as far as they exist
 * @param complete false when a lookup failed, so that a kind or a source that is not here may exist all the same
 */
public record ResolvedClass(
        ProfileClass source, Set<ResourceKind> kinds, Map<ProfileClassSpec.Copy, JsonNode> sources, boolean complete) {
    static final ProfileClassSpec NO_DEFAULTS = Json.readLeniently(Json.object(), ProfileClassSpec.class, path -> {});

    public static ResourceKind kindOf(ProfileClassSpec.Copy copy) {
        return copy.kind() == ProfileClassSpec.CopyKind.SECRET ? Kinds.SECRET : Kinds.CONFIG_MAP;
    }
}
