package org.kubeflow.profiles.cli;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import java.util.Comparator;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import org.kubeflow.profiles.api.Json;

/**
 * A value read from a file, with the line of each of its parts.
 *
 * @param parts by field name, or by index in a list
 */
record Located(JsonNode value, int line, Map<String, Located> parts) {
    static final int DEEPEST = 100;
    static final String TOO_DEEP = "nested more than " + DEEPEST + " levels deep";

    static Located scalar(JsonNode value, int line) {
        return new Located(value, line, Map.of());
    }

    static Located list(List<Located> items, int line) {
        Map<String, Located> parts = new LinkedHashMap<>();
        items.forEach(item -> parts.put(String.valueOf(parts.size()), item));
        return new Located(
                Json.array().addAll(items.stream().map(Located::value).toList()), line, parts);
    }

    static Located map(Map<String, Located> fields, int line) {
        ObjectNode object = Json.object();
        fields.forEach((name, field) -> object.set(name, field.value()));
        return new Located(object, line, fields);
    }

    Located onLine(int other) {
        return new Located(value, other, parts);
    }

    /** The line of a field such as {@code spec.contributors[2].role}, or of as much of that path as exists. */
    int lineOf(String path) {
        String rest = path.replaceFirst("^[.\\[]", "");
        // Keys may hold dots themselves, so the longest that fits is meant.
        return parts.keySet().stream()
                .filter(key -> !key.isEmpty()
                        && rest.startsWith(key)
                        && (rest.length() == key.length() || ".[]: ".indexOf(rest.charAt(key.length())) >= 0))
                .max(Comparator.comparingInt(String::length))
                .map(key -> Objects.requireNonNull(parts.get(key))
                        .lineOf(rest.substring(key.length()).replaceFirst("^]", "")))
                .orElse(line);
    }
}
