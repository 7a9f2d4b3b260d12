package org.kubeflow.profiles.packaging;

import java.io.IOException;
import java.io.StringReader;
import java.io.UncheckedIOException;
import java.nio.file.Path;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Properties;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.kubeflow.profiles.harness.Io;

/** The make variables that describe one release. */
record Release(Map<String, String> variables) {
    static final Path SOURCES = Kustomization.ROOT.resolve("olm");

    private static final Pattern PROJECT_VERSION = Pattern.compile("(?m)^  <version>(.*)</version>");
    private static final Pattern REFERENCE = Pattern.compile("\\$\\{(\\w+)}");

    /** The defaults, with these NAME=value over them. */
    static Release with(String... assignments) {
        var defaults = new Properties();
        try {
            defaults.load(new StringReader(Io.read(SOURCES.resolve("release.properties"))));
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
        Map<String, String> variables = new HashMap<>();
        defaults.stringPropertyNames().forEach(name -> variables.put(name, defaults.getProperty(name)));
        variables.put(
                "VERSION",
                PROJECT_VERSION
                        .matcher(Io.read(Path.of("pom.xml")))
                        .results()
                        .findFirst()
                        .orElseThrow()
                        .group(1));
        for (String assignment : assignments) {
            String[] parts = assignment.split("=", 2);
            variables.put(parts[0], parts[1]);
        }
        // No "+build" and no capitals: the version becomes part of an object's name.
        if (!variables.get("VERSION").matches("\\d+\\.\\d+\\.\\d+(-[a-z0-9.-]+)?")) {
            throw new IllegalArgumentException(
                    "VERSION must be like 1.2.3 or 1.2.3-rc.1, not " + variables.get("VERSION"));
        }
        return new Release(variables);
    }

    String get(String name) {
        return fill(Objects.requireNonNull(variables.get(name), "no variable " + name));
    }

    /** The text with each ${NAME} replaced. */
    String fill(String text) {
        return REFERENCE.matcher(text).replaceAll(reference -> Matcher.quoteReplacement(get(reference.group(1))));
    }

    List<String> channels() {
        return List.of(get("CHANNELS").split(",", -1));
    }
}
