package org.kubeflow.profiles.api;

import com.fasterxml.jackson.annotation.JsonInclude;
import com.fasterxml.jackson.annotation.JsonPropertyDescription;
import io.fabric8.generator.annotation.Size;
import io.quarkus.runtime.annotations.RegisterForReflection;
import java.util.List;
import java.util.Optional;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

@RegisterForReflection
public record ProfileStatus(
        @JsonPropertyDescription("The generation that this status describes.")
        long observedGeneration,

        @JsonPropertyDescription("The Profile's namespace. It is chosen once.") @Size(max = 253)
        String namespace,

        @JsonPropertyDescription("The UID of that namespace.") @Size(max = 128)
        String namespaceUID,

        @JsonPropertyDescription("Whether that namespace was created for the Profile, or imported.") @Size(max = 32)
        String namespaceOrigin,

        @JsonPropertyDescription("The policy in force: Retain or Delete.") @Nullable
        DeletionPolicy deletionPolicy,

        @JsonPropertyDescription(
                "Ready is always present. Other conditions show only while they have something to say.")
        @Size(max = 16)
        List<Condition> conditions,

        @JsonPropertyDescription("The permissions that the operator needs for this and lacks.") @Size(max = 64)
        List<PermissionRule> missingPermissions,

        @JsonPropertyDescription("Whether this operator created that namespace, and not Kubeflow's controller.")
        @JsonInclude(JsonInclude.Include.NON_DEFAULT)
        boolean namespaceCreatedByOperator,

        @JsonPropertyDescription(
                "Whether access to that namespace has been granted. The first grant waits for its guardrails.")
        @JsonInclude(JsonInclude.Include.NON_DEFAULT)
        boolean accessGranted,

        @JsonPropertyDescription("Whether members of its groups have access by their own names.")
        @JsonInclude(JsonInclude.Include.NON_DEFAULT)
        boolean hasGroupMembers,

        @JsonPropertyDescription("The ProfileClass whose budget, if it has one, the Profile counts against.")
        @Size(max = 253)
        String className,

        @JsonPropertyDescription("When the Profile expires, by its spec or its class.") @Size(max = 64)
        String expiresAt,

        @JsonPropertyDescription("The contributors who were added in Kubeflow's dashboard.")
        @Size(max = DashboardContributor.MOST)
        List<DashboardContributor> dashboardContributors,

        @JsonPropertyDescription("What the operator has asked of a cloud's IAM, and has not revoked.") @Size(max = 128)
        List<CloudGrant> cloudGrants,

        @JsonPropertyDescription("How the Profile's deletion began, where the operator knows it: Plain or Orphan.")
        @JsonInclude(JsonInclude.Include.NON_EMPTY)
        @Size(min = 1, max = 16)
        String deletionStart) {
    /** Whether the operator last reported that nobody has access. */
    public boolean saysClosed() {
        return condition(Condition.READY)
                .filter(ready -> Stream.of(Reason.values())
                        .anyMatch(reason -> reason.closes() && reason.text().equals(ready.reason())))
                .isPresent();
    }

    /** Whether the operator last reported that a webhook changes what it writes. */
    public boolean saysAltered() {
        return condition(Condition.READY)
                .filter(ready -> ready.message().contains(ApiException.ALTERED))
                .isPresent();
    }

    public Optional<Condition> condition(String type) {
        return conditions.stream()
                .filter(condition -> condition.type().equals(type))
                .findFirst();
    }
}
