package org.kubeflow.profiles.cli;

import com.fasterxml.jackson.core.JsonParser;
import com.fasterxml.jackson.core.JsonToken;
import com.fasterxml.jackson.databind.ObjectMapper;
import java.io.IOException;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;

/** Reads a stream of JSON values. */
final class JsonDocuments {
    private static final ObjectMapper MAPPER = new ObjectMapper();

    private final String file;
    private final JsonParser parser;

    private JsonDocuments(String file, JsonParser parser) {
        this.file = file;
        this.parser = parser;
    }

    static List<Located> read(String file, String text) throws IOException {
        try (JsonParser parser = MAPPER.createParser(text)) {
            var reader = new JsonDocuments(file, parser);
            List<Located> documents = new ArrayList<>();
            while (parser.nextToken() != null) {
                documents.add(reader.value(0));
            }
            return documents;
        }
    }

    private Located value(int depth) throws IOException {
        int line = line();
        if (depth > Located.DEEPEST) {
            throw CommandException.at(file, line, Located.TOO_DEEP);
        }
        if (parser.currentToken() == JsonToken.START_ARRAY) {
            List<Located> items = new ArrayList<>();
            while (parser.nextToken() != JsonToken.END_ARRAY) {
                items.add(value(depth + 1));
            }
            return Located.list(items, line);
        }
        if (parser.currentToken() != JsonToken.START_OBJECT) {
            return Located.scalar(parser.readValueAsTree(), line);
        }
        Map<String, Located> fields = new LinkedHashMap<>();
        while (parser.nextToken() != JsonToken.END_OBJECT) {
            String name = parser.currentName();
            int keyLine = line();
            parser.nextToken();
            if (fields.put(name, value(depth + 1).onLine(keyLine)) != null) {
                throw CommandException.at(file, keyLine, name + ": the field is given twice");
            }
        }
        return Located.map(fields, line);
    }

    private int line() {
        return parser.currentTokenLocation().getLineNr();
    }
}
