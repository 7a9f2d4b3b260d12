package org.kubeflow.profiles.packaging;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import org.kubeflow.profiles.api.Json;
import org.kubeflow.profiles.api.WellKnown;
import org.kubeflow.profiles.config.SettingVariables;

/** The chart's values.schema.json, which refuses a key that the chart would ignore. */
final class ChartSchema {
    private static final Map<String, String> CHOICES = Map.of(
            "preset", "auto,kubeflow,kubernetes",
            "deletion-policy", "Delete,Retain",
            "namespace.strategy", "auto,create,project-request,pre-created",
            "istio.policies", "auto,always,never",
            "log.format", "text,json");

    private ChartSchema() {}

    static ObjectNode of() {
        ObjectNode schema = closed(Json.object().put("$schema", "http://json-schema.org/draft-07/schema#"));
        ObjectNode values = schema.withObjectProperty("properties");
        Yaml.read(Chart.ROOT.resolve("values.yaml"))
                .get(0)
                .forEachEntry((name, byDefault) -> values.set(name, like(byDefault)));
        values.withObjectProperty("preset").set("enum", Json.array(Chart.PRESETS));
        values.withObjectProperty("replicas").put("minimum", 0);
        values.withObject("/image/properties/tag").set("type", Json.array(List.of("string", "integer")));
        ObjectNode resources = closed(values.withObjectProperty("resources"));
        List.of("requests", "limits")
                .forEach(field -> resources
                        .withObjectProperty("properties")
                        .putObject(field)
                        .put("type", "object"));
        ObjectNode rule = closed(values.withObject("/extraRules/items"));
        List.of("apiGroups", "resources", "resourceNames", "verbs")
                .forEach(field ->
                        rule.withObjectProperty("properties").putObject(field).put("type", "array"));
        SettingVariables.names().forEach(name -> addSetting(closed(values.withObjectProperty("settings")), name));
        // What Helm and a parent chart give to a dependency.
        values.putObject("global").put("type", "object");
        values.putObject("enabled").put("type", "boolean");
        return schema;
    }

    /** An empty map in values.yaml takes any keys, and a filled one only its own. */
    private static ObjectNode like(JsonNode byDefault) {
        ObjectNode schema = Json.object()
                .put(
                        "type",
                        byDefault.isNumber()
                                ? "integer"
                                : byDefault.getNodeType().name().toLowerCase(Locale.ROOT));
        byDefault.forEachEntry(
                (name, part) -> closed(schema).withObjectProperty("properties").set(name, like(part)));
        return schema;
    }

    private static void addSetting(ObjectNode settings, String name) {
        ObjectNode value = Json.object();
        if (CHOICES.containsKey(name)) {
            value.set("enum", Json.array(WellKnown.split(CHOICES.get(name))));
        } else {
            value.set(
                    "type",
                    Json.array(
                            name.matches("namespace\\.(labels|annotations)")
                                    ? List.of("string", "object")
                                    : List.of("string", "boolean", "integer", "array")));
        }
        settings.withObjectProperty("properties").set(name, value);
        ObjectNode holder = settings;
        for (String rest = name; rest.contains("."); rest = rest.substring(rest.indexOf('.') + 1)) {
            holder = closed(holder.withObject("/properties/" + rest.substring(0, rest.indexOf('.'))));
            if (rest.indexOf('.') == rest.lastIndexOf('.')) {
                holder.withObjectProperty("properties").set(rest.substring(rest.indexOf('.') + 1), value);
            }
        }
    }

    private static ObjectNode closed(ObjectNode schema) {
        return schema.put("type", "object").put("additionalProperties", false);
    }
}
