package org.kubeflow.profiles.cli;

import com.fasterxml.jackson.core.JsonProcessingException;
import com.fasterxml.jackson.core.util.DefaultIndenter;
import com.fasterxml.jackson.core.util.DefaultPrettyPrinter;
import com.fasterxml.jackson.core.util.Separators;
import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.ObjectMapper;
import com.fasterxml.jackson.databind.node.ObjectNode;
import com.fasterxml.jackson.dataformat.yaml.YAMLFactory;
import com.fasterxml.jackson.dataformat.yaml.YAMLGenerator;
import com.fasterxml.jackson.dataformat.yaml.util.StringQuotingChecker;
import io.quarkus.runtime.annotations.RegisterForReflection;
import java.io.UncheckedIOException;
import java.util.List;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import org.kubeflow.profiles.api.Json;

/** The values of {@code -o}. */
@RegisterForReflection
enum Format {
    TABLE,
    JSON,
    YAML,
    RBAC;

    private static final class Writers {
        static final ObjectMapper JSON = new ObjectMapper()
                .setDefaultPrettyPrinter(new DefaultPrettyPrinter(Separators.createDefaultInstance()
                                .withObjectFieldValueSpacing(Separators.Spacing.AFTER)
                                .withArrayEmptySeparator("")
                                .withObjectEmptySeparator(""))
                        .withArrayIndenter(DefaultIndenter.SYSTEM_LINEFEED_INSTANCE));
        static final ObjectMapper YAML = new ObjectMapper(YAMLFactory.builder()
                .enable(YAMLGenerator.Feature.MINIMIZE_QUOTES)
                .disable(YAMLGenerator.Feature.WRITE_DOC_START_MARKER)
                .disable(YAMLGenerator.Feature.SPLIT_LINES)
                .stringQuotingChecker(new Quoting())
                .build());
    }

    /** Quotes whatever any version of YAML could read as something other than text. */
    private static final class Quoting extends StringQuotingChecker {
        private static final long serialVersionUID = 1;
        private static final Pattern PLAIN =
                Pattern.compile("(?!(?i:y|n|yes|no|on|off|true|false|null)$)[A-Za-z/]([\\w./@:-]*[\\w/])?");

        @Override
        public boolean needToQuoteName(String name) {
            return needToQuoteValue(name);
        }

        @Override
        public boolean needToQuoteValue(String value) {
            return !PLAIN.matcher(value).matches();
        }
    }

    /** @param table prints the same for people */
    void print(JsonNode result, Runnable table) {
        if (this == TABLE) {
            table.run();
        } else {
            Output.line(text(result));
        }
    }

    /** Objects in a form that {@code kubectl apply -f -} takes, unless a table was asked for. */
    void printObjects(List<? extends JsonNode> objects, Runnable table) {
        if (this == TABLE || this == JSON || objects.isEmpty()) {
            ObjectNode list = Json.object().put("apiVersion", "v1").put("kind", "List");
            list.putArray("items").addAll(objects);
            print(list, table);
        } else {
            Output.line(objects.stream().map(this::text).collect(Collectors.joining("\n---\n")));
        }
    }

    String text(JsonNode value) {
        try {
            return this == JSON
                    ? Writers.JSON.writerWithDefaultPrettyPrinter().writeValueAsString(value)
                    : Writers.YAML.writeValueAsString(value).replaceFirst("\n\\z", "");
        } catch (JsonProcessingException e) {
            throw new UncheckedIOException(e);
        }
    }
}
