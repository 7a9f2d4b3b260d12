package org.kubeflow.profiles.config;

import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.function.Predicate;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import org.kubeflow.profiles.api.Syntax;
import org.kubeflow.profiles.api.WellKnown;

/** Reads one raw setting as the type that it should have. */
record Setting(String name, @Nullable String given) {

    String text(String fallback) {
        return given == null || given.isEmpty() ? fallback : given;
    }

    String text(String fallback, Predicate<String> valid, String expected) {
        return checked(text(fallback), valid, expected);
    }

    String oneOf(String fallback, String... others) {
        List<String> choices =
                Stream.concat(Stream.of(fallback), Stream.of(others)).toList();
        String text = text(fallback);
        return choices.stream()
                .filter(text::equalsIgnoreCase)
                .findFirst()
                .orElseThrow(() -> bad(text, "one of " + String.join(", ", choices)));
    }

    boolean flag(boolean fallback) {
        return Boolean.parseBoolean(oneOf(String.valueOf(fallback), String.valueOf(!fallback)));
    }

    Duration duration(String fallback) {
        return Syntax.duration(text(fallback))
                .orElseThrow(() -> bad(text(fallback), "a length of time with its unit, such as 90s, 1h30m or 7d"));
    }

    int number(int fallback, int least, int most) {
        return Integer.parseInt(text(
                String.valueOf(fallback),
                text -> text.matches("\\d{1,9}") && Integer.parseInt(text) >= least && Integer.parseInt(text) <= most,
                "a number from " + least + " to " + most));
    }

    /** An empty value is an empty list: that is how an administrator allows nothing. */
    List<String> list(String fallback, Predicate<String> valid, String expected) {
        return WellKnown.split(given == null ? fallback : given).stream()
                .map(entry -> checked(entry, valid, expected))
                .toList();
    }

    /** {@code key=value,key=value}; a value may hold a comma as {@code \,}. */
    Map<String, String> pairs(Predicate<String> validValue) {
        Map<String, String> pairs = new TreeMap<>();
        for (String pair : text("").split("(?<!\\\\),", -1)) {
            if (!pair.isBlank()) {
                String[] halves =
                        checked(pair, each -> each.contains("="), "key=value").split("=", 2);
                String key = checked(halves[0].strip(), NamespaceKeys::administratorMaySet, NamespaceKeys.RULE);
                pairs.put(key, checked(halves[1].strip().replace("\\,", ","), validValue, "a valid label value"));
            }
        }
        return pairs;
    }

    private String checked(String text, Predicate<String> valid, String expected) {
        if (!valid.test(text)) {
            throw bad(text, expected);
        }
        return text;
    }

    InvalidSettingException bad(String text, String expected) {

        return new InvalidSettingException(
                name + " (" + SettingVariables.variableOf(name) + ")", "\"" + text + "\" is not " + expected);
    }
}
