package org.kubeflow.profiles.harness;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.ObjectMapper;
import com.fasterxml.jackson.dataformat.yaml.YAMLMapper;
import java.util.List;
import java.util.stream.StreamSupport;
import org.kubeflow.profiles.api.StoredJson;

/** Trees from text, so that tests can write objects as YAML and compare them by value. */
public final class Json {
    private static final ObjectMapper JSON = new ObjectMapper(StoredJson.factory());
    private static final ObjectMapper YAML = new YAMLMapper();

    private Json() {}

    /** Parses YAML, after filling in its %s as {@link String#formatted} does when there are arguments. */
    @SuppressWarnings("AnnotateFormatMethod") // the text is no format when there are no arguments
    public static JsonNode yaml(String text, Object... arguments) {
        return Io.unchecked(() -> YAML.readTree(arguments.length == 0 ? text : text.formatted(arguments)));
    }

    public static JsonNode parse(String json) {
        return Io.unchecked(() -> JSON.readTree(json));
    }

    public static JsonNode tree(Object value) {
        return JSON.valueToTree(value);
    }

    /** The elements of an array; none for a missing one. */
    public static List<JsonNode> elements(JsonNode array) {
        return StreamSupport.stream(array.spliterator(), false).toList();
    }
}
