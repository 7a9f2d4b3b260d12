package org.kubeflow.profiles.api;

import com.fasterxml.jackson.annotation.JsonPropertyDescription;
import io.fabric8.generator.annotation.Size;
import io.quarkus.runtime.annotations.RegisterForReflection;
import java.util.List;

@RegisterForReflection
public record ProfileGroupSpec(
        @JsonPropertyDescription("The Group subject that this describes. Defaults to the object's name.")
        @Size(max = 512)
        String groupName,

        @JsonPropertyDescription("The names of the users in the group.") @Size(max = ProfileGroupSpec.MOST_MEMBERS)
        List<@Size(min = 1, max = 253) String> members,

        @JsonPropertyDescription("Whether the members lose all access that the operator gives them by name.")
        boolean blocked) {

    /** In one group, and in all the groups of one Profile. Their binding must fit in one object. */
    public static final int MOST_MEMBERS = 5000;
}
