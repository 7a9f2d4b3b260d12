package org.kubeflow.profiles.packaging;

import com.fasterxml.jackson.annotation.JsonProperty;
import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ArrayNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import java.lang.reflect.ParameterizedType;
import java.lang.reflect.RecordComponent;
import java.util.List;
import org.kubeflow.profiles.api.Json;
import org.kubeflow.profiles.api.Schema;

/** Adds to a generated schema what the annotations of {@link Schema} say. */
final class SchemaMarkers {
    /** As in Kubeflow's CRD. */
    private static final String QUANTITY = "^(\\+|-)?(([0-9]+(\\.[0-9]*)?)|(\\.[0-9]+))"
            + "(([KMGTPE]i)|[numkMGTPE]|([eE](\\+|-)?(([0-9]+(\\.[0-9]*)?)|(\\.[0-9]+))))?$";

    private SchemaMarkers() {}

    static void apply(Class<?> type, ObjectNode schema) {
        if (type.isRecord()) {
            for (RecordComponent field : type.getRecordComponents()) {
                JsonProperty renamed = field.getAccessor().getAnnotation(JsonProperty.class);
                String name = renamed == null ? field.getName() : renamed.value();
                applyToField(field, (ObjectNode) schema.required("properties").required(name));
            }
        }
    }

    private static void applyToField(RecordComponent field, ObjectNode schema) {
        if (field.isAnnotationPresent(Schema.Quantities.class)) {
            ObjectNode quantity = schema.putObject("additionalProperties");
            ArrayNode types = quantity.putArray("anyOf");
            types.addObject().put("type", "integer");
            types.addObject().put("type", "string");
            quantity.put("pattern", QUANTITY).put("x-kubernetes-int-or-string", true);
        } else if (field.isAnnotationPresent(Schema.Time.class)) {
            schema.put("format", "date-time");
        } else if (field.getType() == JsonNode.class) {
            schema.retain("description").put("type", "object").put("x-kubernetes-preserve-unknown-fields", true);
        } else if (field.getType() == List.class) {
            applyToList(field, schema);
        } else {
            if (field.isAnnotationPresent(Schema.Atomic.class)) {
                schema.put("x-kubernetes-map-type", "atomic");
            }
            apply(field.getType(), schema);
        }
    }

    private static void applyToList(RecordComponent field, ObjectNode schema) {
        Schema.Keys keys = field.getAnnotation(Schema.Keys.class);
        if (keys == null) {
            schema.put("x-kubernetes-list-type", field.isAnnotationPresent(Schema.Unique.class) ? "set" : "atomic");
        } else {
            schema.put("x-kubernetes-list-type", "map");
            schema.set("x-kubernetes-list-map-keys", Json.array(List.of(keys.value())));
        }
        var entry = (Class<?>) ((ParameterizedType) field.getGenericType()).getActualTypeArguments()[0];
        apply(entry, schema.withObject("/items"));
    }
}
