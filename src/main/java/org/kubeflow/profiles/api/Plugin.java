package org.kubeflow.profiles.api;

import com.fasterxml.jackson.annotation.JsonPropertyDescription;
import com.fasterxml.jackson.databind.JsonNode;
import io.fabric8.generator.annotation.Size;
import io.quarkus.runtime.annotations.RegisterForReflection;
import org.jspecify.annotations.Nullable;

@RegisterForReflection
public record Plugin(
        @JsonPropertyDescription("Ignored.") @Size(max = 317)
        String apiVersion,

        @JsonPropertyDescription("AwsIamForServiceAccount or WorkloadIdentity.") @Size(max = 253)
        String kind,

        @JsonPropertyDescription("awsIamRole and annotateOnly for AWS; gcpServiceAccount for Google Cloud.") @Nullable
        JsonNode spec) {}
