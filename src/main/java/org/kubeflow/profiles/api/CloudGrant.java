package org.kubeflow.profiles.api;

import com.fasterxml.jackson.annotation.JsonPropertyDescription;
import io.fabric8.generator.annotation.Size;
import io.quarkus.runtime.annotations.RegisterForReflection;
import java.util.List;

/** One cloud identity's trust in one namespace's {@code default-editor}. */
@RegisterForReflection
public record CloudGrant(
        @JsonPropertyDescription("aws or gcp.") @Size(max = 16)
        String provider,

        @JsonPropertyDescription("The role's ARN, or the service account's address.") @Size(max = 2048)
        String identity,

        @JsonPropertyDescription("How the cloud names the namespace's default-editor.") @Size(max = 512)
        String subject,

        @JsonPropertyDescription(
                "Pending, Granted, Open where the role trusts the whole cluster too, Denied where a statement overrides the grant, Unchecked where only the spec names it, Revoking, or Left outside the allow-list.")
        @Size(max = 16)
        String state) {

    public static final String PENDING = "Pending";
    public static final String GRANTED = "Granted";
    public static final String OPEN = "Open";
    public static final String DENIED = "Denied";
    public static final String UNCHECKED = "Unchecked";
    public static final String REVOKING = "Revoking";
    public static final String LEFT = "Left";

    public static List<CloudGrant> read(String annotation) {
        return Json.parseArray(annotation)
                .map(entry ->
                        Json.readLeniently(entry, CloudGrant.class, path -> {}).key())
                .toList();
    }

    /** Empty for none. */
    public static String write(List<CloudGrant> grants) {
        return grants.isEmpty()
                ? ""
                : Json.array()
                        .addAll(grants.stream()
                                .map(grant -> Json.tree(grant.key()))
                                .toList())
                        .toString();
    }

    /** Equal for the same grant in any state. */
    public CloudGrant key() {
        return in("");
    }

    public CloudGrant in(String otherState) {
        return new CloudGrant(provider, identity, subject, otherState);
    }

    public String describe() {
        return "the trust of " + identity + " in " + subject;
    }
}
