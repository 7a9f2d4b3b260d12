package org.kubeflow.profiles.cli;

import com.fasterxml.jackson.databind.JsonNode;
import java.nio.charset.StandardCharsets;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/** Results go to standard output and remarks to standard error, both in UTF-8 whatever the locale. */
final class Output {
    private static final Pattern CONTROL =
            Pattern.compile("[\\p{Cc}\\p{Zl}\\p{Zp}\\x{202A}-\\x{202E}\\x{2066}-\\x{2069}&&[^\n]]");

    private Output() {}

    static void line(String text) {
        System.out.writeBytes((text + "\n").getBytes(StandardCharsets.UTF_8));
        System.out.flush();
    }

    static void remark(String text) {
        System.err.writeBytes((printable(text) + "\n").getBytes(StandardCharsets.UTF_8));
        System.err.flush();
    }

    /** Names come from the cluster's users, and must not steer the terminal. */
    static String printable(String text) {
        return CONTROL.matcher(text).replaceAll("?");
    }

    /** A column for each of these fields of the rows. */
    static void table(JsonNode rows, String... fields) {
        List<List<String>> cells = new ArrayList<>();
        cells.add(Stream.of(fields)
                .map(field -> field.replaceAll("(?=[A-Z][a-z])", "-").toUpperCase(Locale.ROOT))
                .toList());
        rows.forEach(row ->
                cells.add(Stream.of(fields).map(field -> cell(row.path(field))).toList()));
        String layout = IntStream.range(0, fields.length)
                .mapToObj(column -> "%-"
                        + cells.stream()
                                .mapToInt(row -> row.get(column).length())
                                .max()
                                .orElse(1) + "s")
                .collect(Collectors.joining("   "));
        cells.forEach(row -> line(layout.formatted(row.toArray()).stripTrailing()));
    }

    private static String cell(JsonNode value) {
        String text = value.isArray()
                ? value.valueStream()
                        .map(item -> item.asText().isEmpty() ? "\"\"" : item.asText())
                        .collect(Collectors.joining(","))
                : value.asText();
        return text.isEmpty() ? "-" : printable(text).replace('\n', '?');
    }
}
