package org.kubeflow.profiles.desired;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import com.fasterxml.jackson.databind.node.TextNode;
import java.util.HashSet;
import java.util.Map;
import java.util.Set;
import java.util.TreeSet;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.kubeflow.profiles.api.Json;

/**
 * Fills {@code ${name}} inside the string values of a parsed object, in one pass, so that no value can change the
 * object's structure or be expanded in turn. Doubling the dollar sign keeps it literal.
 */
final class Placeholders {
    private static final Pattern PLACEHOLDER = Pattern.compile("\\$\\$\\{|\\$\\{([^}]*)(}?)");

    private final Map<String, String> values;
    private final Set<String> used = new HashSet<>();
    private final Set<String> unknown = new TreeSet<>();

    Placeholders(Inputs inputs) {
        values = Map.of(
                "profile",
                inputs.profile().name(),
                "namespace",
                inputs.namespace(),
                "owner",
                inputs.profile().ownerName());
    }

    JsonNode fill(JsonNode template) {
        if (template.isObject()) {
            ObjectNode filled = Json.object();
            template.forEachEntry((key, value) -> filled.set(key, fill(value)));
            return filled;
        }
        if (template.isArray()) {
            return Json.array().addAll(template.valueStream().map(this::fill).toList());
        }
        return template.isTextual() ? TextNode.valueOf(fill(template.asText())) : template;
    }

    private String fill(String text) {
        return PLACEHOLDER.matcher(text).replaceAll(match -> {
            if (match.group(1) == null) {
                return "\\${";
            }
            String value = match.group(2).isEmpty() ? null : values.get(match.group(1));
            if (value == null) {
                unknown.add(match.group());
                return "";
            }
            used.add(match.group(1));
            return Matcher.quoteReplacement(value);
        });
    }

    boolean usedOwner() {
        return used.contains("owner");
    }

    Set<String> unknown() {
        return unknown;
    }
}
