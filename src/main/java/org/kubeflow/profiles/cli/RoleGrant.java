package org.kubeflow.profiles.cli;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import java.util.List;
import org.kubeflow.profiles.api.Json;
import org.kubeflow.profiles.api.Subject;

/** One subject's role, by one entry of a binding. */
record RoleGrant(String kind, String name, String role) {
    /** A service account is named as the server authenticates it. */
    static List<RoleGrant> in(JsonNode binding) {
        String role = binding.at("/roleRef/kind").asText() + "/"
                + binding.at("/roleRef/name").asText();
        return binding.path("subjects")
                .valueStream()
                .map(subject -> new RoleGrant(
                        subject.path("kind").asText(),
                        Subject.userName(
                                subject, binding.at("/metadata/namespace").asText()),
                        role))
                .toList();
    }

    ObjectNode toJson() {
        return Json.object().put("kind", kind).put("name", name).put("role", role);
    }
}
