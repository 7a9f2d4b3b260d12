package org.kubeflow.profiles.cli;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import java.util.List;
import org.kubeflow.profiles.api.Json;
import org.kubeflow.profiles.api.SubjectKind;

/** One subject's role, by one entry of a binding. */
record Holding(String kind, String name, String role) {
    /** A service account is named as the server authenticates it. */
    static List<Holding> in(JsonNode binding) {
        String role = binding.at("/roleRef/kind").asText() + "/"
                + binding.at("/roleRef/name").asText();
        return binding.path("subjects")
                .valueStream()
                .map(subject -> new Holding(
                        subject.path("kind").asText(),
                        userName(subject, binding.at("/metadata/namespace").asText()),
                        role))
                .toList();
    }

    static String userName(JsonNode subject, String defaultNamespace) {
        String name = subject.path("name").asText();
        return subject.path("kind").asText().equals(SubjectKind.SERVICE_ACCOUNT.text())
                ? "system:serviceaccount:" + subject.path("namespace").asText(defaultNamespace) + ":" + name
                : name;
    }

    ObjectNode toJson() {
        return Json.object().put("kind", kind).put("name", name).put("role", role);
    }
}
