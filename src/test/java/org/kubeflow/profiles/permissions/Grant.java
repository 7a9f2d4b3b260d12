package org.kubeflow.profiles.permissions;

import com.fasterxml.jackson.databind.JsonNode;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import org.kubeflow.profiles.harness.Cluster;
import org.kubeflow.profiles.harness.Json;
import org.kubeflow.profiles.harness.Subject;

/** One verb on one resource, and on one name unless that is empty. */
record Grant(String verb, String group, String resource, String name) {
    /** All that the roles in a manifest grant. */
    static List<Grant> allIn(Cluster cluster, String manifest) {
        JsonNode objects = Json.parse(cluster.kubectl("get", "-f", manifest, "-o", "json"));
        List<Grant> grants = new ArrayList<>();
        objects.findValues("rules").stream().flatMap(JsonNode::valueStream).forEach(rule -> {
            JsonNode names = rule.has("resourceNames") ? rule.get("resourceNames") : Json.tree(List.of(""));
            for (JsonNode resource : rule.path("resources")) {
                for (JsonNode verb : rule.path("verbs")) {
                    names.forEach(name -> grants.add(new Grant(
                            verb.asText(), rule.at("/apiGroups/0").asText(), resource.asText(), name.asText())));
                }
            }
        });
        return grants;
    }

    Map<String, List<String>> asRule() {
        return Map.of(
                "verbs", List.of(verb),
                "apiGroups", List.of(group),
                "resources", List.of(resource),
                "resourceNames", name.isEmpty() ? List.of() : List.of(name));
    }

    boolean isHeldBy(Subject subject) {
        String qualified = group.isEmpty() ? resource : resource.replaceFirst("(?=/|$)", "." + group);
        return subject.can(verb, qualified, "", name);
    }

    /** Whether a row of preflight's report is this, or this for one name. */
    boolean covers(JsonNode missing) {
        return missing.path("verb").asText().equals(verb)
                && missing.path("apiGroup").asText().equals(group)
                && missing.path("resource").asText().equals(resource)
                && (name.isEmpty() || missing.path("name").asText().equals(name));
    }

    @Override
    public String toString() {
        return (verb + " " + resource + " " + name).strip();
    }
}
