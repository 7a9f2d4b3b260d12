package org.kubeflow.profiles.harness;

import com.fasterxml.jackson.databind.JsonNode;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;

/** What the kubelet would give the first container of a pod template: its arguments, variables and labels file. */
record Pod(Cluster cluster, String namespace, String name, JsonNode template) {
    static final String LABELS_FILE = "namespace-labels.yaml";

    List<String> arguments() {
        return Json.elements(container().path("args")).stream()
                .map(JsonNode::asText)
                .toList();
    }

    Map<String, String> environment() {
        var variables = new LinkedHashMap<String, String>();
        for (JsonNode source : container().path("envFrom")) {
            configMap(source.path("configMapRef"))
                    .properties()
                    .forEach(entry -> variables.put(
                            source.path("prefix").asText() + entry.getKey(),
                            entry.getValue().asText()));
        }
        for (JsonNode variable : container().path("env")) {
            variables.put(variable.path("name").asText(), valueOf(variable));
        }
        return variables;
    }

    /** The content of the labels file, when a volume has one. */
    Optional<String> namespaceLabels() {
        return Json.elements(template.at("/spec/volumes")).stream()
                .map(volume -> configMap(volume.path("configMap")).path(LABELS_FILE))
                .filter(JsonNode::isTextual)
                .map(JsonNode::asText)
                .findFirst();
    }

    private String valueOf(JsonNode variable) {
        JsonNode key = variable.at("/valueFrom/configMapKeyRef");
        if (!key.isMissingNode()) {
            return configMap(key).path(key.path("key").asText()).asText();
        }
        return switch (variable.at("/valueFrom/fieldRef/fieldPath").asText()) {
            case "metadata.name" -> name;
            case "metadata.namespace" -> namespace;
            default -> variable.path("value").asText();
        };
    }

    private JsonNode configMap(JsonNode reference) {
        if (reference.isMissingNode()) {
            return reference;
        }
        String id = namespace + "/" + reference.path("name").asText();
        JsonNode configMap = cluster.api().get(Kind.CONFIG_MAP, id);
        if (configMap.isMissingNode() && !reference.path("optional").asBoolean()) {
            throw new IllegalStateException("The pod would not start: there is no ConfigMap " + id);
        }
        return configMap.path("data");
    }

    private JsonNode container() {
        return template.at("/spec/containers/0");
    }
}
