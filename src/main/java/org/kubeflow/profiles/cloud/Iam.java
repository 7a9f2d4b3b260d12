package org.kubeflow.profiles.cloud;

import com.fasterxml.jackson.databind.JsonNode;

/** One cloud's IAM. Each method that calls it throws {@link CloudException} on a failure. */
interface Iam {

    /** Who may act as one identity. It is immutable, and an edit that changes nothing gives an equal one. */
    interface Policy {
        Policy granting(String subject);

        Policy revoking(String subject);

        /** What its other statements make of a grant to this subject, as the state of a {@code CloudGrant}. */
        String stateOf(String subject);

        JsonNode document();
    }

    Policy read(String identity);

    void write(String identity, Policy policy);
}
