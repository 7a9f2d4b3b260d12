package org.kubeflow.profiles.harness;

import com.fasterxml.jackson.databind.JsonNode;
import java.time.Instant;
import java.util.Set;

/** One request, as the API server recorded it. A field that does not apply is empty. */
public record AuditEvent(
        String user,
        String verb,
        String resource,
        String subresource,
        String namespace,
        String name,
        String uri,
        int code,
        Instant received) {
    private static final Set<String> WRITING = Set.of("create", "update", "patch", "delete", "deletecollection");

    static AuditEvent of(JsonNode event) {
        return new AuditEvent(
                event.at("/user/username").asText(),
                event.path("verb").asText(),
                event.at("/objectRef/resource").asText(),
                event.at("/objectRef/subresource").asText(),
                event.at("/objectRef/namespace").asText(),
                event.at("/objectRef/name").asText(),
                event.path("requestURI").asText(),
                event.at("/responseStatus/code").asInt(),
                Instant.parse(event.path("requestReceivedTimestamp").asText()));
    }

    public boolean isReview() {
        return resource.endsWith("reviews");
    }

    public boolean isLease() {
        return resource.equals("leases");
    }

    /** An attempt to change stored state, whether or not it succeeded. */
    public boolean isWrite() {
        return WRITING.contains(verb) && !isReview() && !uri.contains("dryRun=");
    }

    @Override
    public String toString() {
        return verb + " " + uri + " " + code;
    }
}
