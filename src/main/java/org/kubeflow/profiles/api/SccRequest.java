package org.kubeflow.profiles.api;

import com.fasterxml.jackson.annotation.JsonPropertyDescription;
import io.fabric8.generator.annotation.Max;
import io.fabric8.generator.annotation.Min;
import io.fabric8.generator.annotation.Pattern;
import io.fabric8.generator.annotation.Size;
import io.fabric8.generator.annotation.ValidationRule;
import io.quarkus.runtime.annotations.RegisterForReflection;
import java.util.List;
import org.jspecify.annotations.Nullable;

@RegisterForReflection
@ValidationRule(value = "has(self.name) != has(self.runAsUser)", message = "give exactly one of name and runAsUser")
public record SccRequest(
        @JsonPropertyDescription("An existing SCC that the setting scc.allowed lists.")
        @Size(max = 253)
        @Pattern(Schema.DNS_SUBDOMAIN)
        String name,

        @JsonPropertyDescription(
                "A UID within the setting scc.uid-range. The operator makes the SCC profile-uid-<UID> for it.")
        @Min(0)
        @Max(Integer.MAX_VALUE)
        @Nullable
        Long runAsUser,

        @JsonPropertyDescription(
                "The service accounts of the namespace that may use the SCC. Defaults to default-editor.")
        @Size(max = 64)
        @Schema.Unique
        List<@Size(max = 253) @Pattern(Schema.DNS_SUBDOMAIN) String> serviceAccounts) {
    /** The start of the name of every SCC that the operator makes, and of its ClusterRole. */
    public static final String GENERATED_PREFIX = "profile-uid-";

    public String sccName() {
        return runAsUser == null ? name : GENERATED_PREFIX + runAsUser;
    }
}
