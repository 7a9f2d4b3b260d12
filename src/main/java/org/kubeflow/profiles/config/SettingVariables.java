package org.kubeflow.profiles.config;

import io.smallrye.config.ConfigMappings;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.TreeMap;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/** Finds the environment variables that look like settings and are none, so that no typing mistake goes unnoticed. */
public final class SettingVariables {
    private static final String PREFIX = "PROFILE_OPERATOR_";

    private static final Set<String> PROPERTIES =
            Set.copyOf(ConfigMappings.getProperties(ConfigMappings.ConfigClass.configClass(OperatorConfig.class))
                    .keySet());
    private static final Set<String> KNOWN =
            PROPERTIES.stream().map(SettingVariables::variableOf).collect(Collectors.toUnmodifiableSet());

    /** What Kubernetes gives every pod for each Service in its namespace, as NAME=value. */
    private static final Pattern OF_A_SERVICE = Pattern.compile(
            "\\w+_(SERVICE_HOST=.*|SERVICE_PORT(_\\w+)?=\\d+|PORT=(tcp|udp|sctp)://.*|PORT_\\d+_(TCP|UDP|SCTP)(_PROTO|_PORT|_ADDR)?=.*)");

    private SettingVariables() {}

    /** Every setting's name, such as {@code namespace.template}. */
    public static List<String> names() {
        return PROPERTIES.stream()
                .map(property -> property.substring(property.indexOf('.') + 1))
                .sorted()
                .toList();
    }

    public static String variableOf(String property) {
        return property.toUpperCase(Locale.ROOT).replaceAll("[.-]", "_");
    }

    /**
     * @return the variables with our prefix that resemble no setting, which may be meant for another release
     * @throws InvalidSettingException for a near miss of a real setting
     */
    public static List<String> unknownAmong(Map<String, String> environment) {
        List<String> unknown = new ArrayList<>();
        new TreeMap<>(environment).forEach((given, value) -> {
            String name = variableOf(given);
            if (KNOWN.contains(name) || OF_A_SERVICE.matcher(name + "=" + value).matches()) {
                return;
            }
            likelyMeant(name).ifPresent(meant -> {
                throw new InvalidSettingException(given, "there is no such setting; did you mean " + meant + "?");
            });
            if (name.startsWith(PREFIX)) {
                unknown.add(given);
            }
        });
        return unknown;
    }

    private static Optional<String> likelyMeant(String name) {
        return KNOWN.stream()
                .filter(known -> isNearMiss(name, known))
                .min(Comparator.<String>comparingInt(known -> editDistance(name, known))
                        .thenComparing(known -> known));
    }

    private static boolean isNearMiss(String name, String known) {
        if (!name.startsWith(PREFIX)) {
            return Math.abs(name.length() - known.length()) <= 2 && editDistance(name, known) <= 2;
        }
        int length = known.length() - PREFIX.length();
        return editDistance(name, known) <= Math.max(length / 4, Math.min(2, length / 3))
                || hasTheSameWords(name, known);
    }

    /** In any order, and with one word more or less. */
    private static boolean hasTheSameWords(String name, String known) {
        Set<String> words = wordsOf(name);
        Set<String> knownWords = wordsOf(known);
        return Math.min(words.size(), knownWords.size()) >= 2
                && Math.abs(words.size() - knownWords.size()) <= 1
                && (words.containsAll(knownWords) || knownWords.containsAll(words));
    }

    private static Set<String> wordsOf(String variable) {
        return Stream.of(variable.substring(PREFIX.length()).split("_+", -1)).collect(Collectors.toSet());
    }

    /** Levenshtein's distance. */
    public static int editDistance(String one, String other) {
        int[] above = IntStream.rangeClosed(0, other.length()).toArray();
        for (int i = 1; i <= one.length(); i++) {
            int[] row = new int[above.length];
            row[0] = i;
            for (int j = 1; j < row.length; j++) {
                int replace = above[j - 1] + (one.charAt(i - 1) == other.charAt(j - 1) ? 0 : 1);
                row[j] = Math.min(replace, Math.min(above[j], row[j - 1]) + 1);
            }
            above = row;
        }
        return above[other.length()];
    }
}
