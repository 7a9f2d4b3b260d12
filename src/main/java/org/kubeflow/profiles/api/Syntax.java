package org.kubeflow.profiles.api;

import java.math.BigDecimal;
import java.time.Duration;
import java.time.Instant;
import java.time.OffsetDateTime;
import java.time.format.DateTimeParseException;
import java.util.Arrays;
import java.util.Map;
import java.util.Optional;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** Kubernetes' rules for names, keys and quantities. */
public final class Syntax {
    public static final int MAX_LABEL = 63;
    public static final String DNS_LABEL_RULE =
            "at most 63 lower-case letters, digits and dashes, starting and ending with a letter or digit";

    private static final Pattern DNS_LABEL = Pattern.compile("[a-z0-9]([-a-z0-9]*[a-z0-9])?");
    private static final Pattern LABEL_VALUE = Pattern.compile("[A-Za-z0-9]([-A-Za-z0-9_.]*[A-Za-z0-9])?");
    private static final Pattern QUANTITY = Pattern.compile(
            "([+-]?(?:\\d{1,40}(?:\\.\\d{0,40})?|\\.\\d{1,40}))(?:([KMGTPE])i|[eE]([+-]?\\d{1,2})|([numkMGTPE]))?");

    private static final Pattern UNPRINTABLE =
            Pattern.compile("[\\p{Cc}\\p{Zl}\\p{Zp}\\x{202A}-\\x{202E}\\x{2066}-\\x{2069}]+");

    private static final Pattern DURATION = Pattern.compile(Schema.DURATION);
    private static final Pattern TIME_WITH_SECONDS =
            Pattern.compile("\\d{4}-.{6}\\d\\d:\\d\\d:\\d\\d(\\.\\d+)?([Zz]|[+-]\\d\\d:\\d\\d)");
    private static final Pattern DURATION_PART = Pattern.compile("([0-9.]+)(ms|s|m|h|d)");
    private static final Map<String, Long> MILLISECONDS =
            Map.of("ms", 1L, "s", 1000L, "m", 60_000L, "h", 3_600_000L, "d", 86_400_000L);

    private Syntax() {}

    public static boolean isDnsLabel(String text) {
        return text.length() <= MAX_LABEL && DNS_LABEL.matcher(text).matches();
    }

    public static boolean isDnsSubdomain(String text) {
        return text.length() <= 253
                && Arrays.stream(text.split("\\.", -1))
                        .allMatch(part -> DNS_LABEL.matcher(part).matches());
    }

    public static boolean isLabelValue(String text) {
        return text.isEmpty()
                || (text.length() <= MAX_LABEL && LABEL_VALUE.matcher(text).matches());
    }

    /** Whether the text can be the key of a label or an annotation. */
    public static boolean isKey(String text) {
        int slash = text.indexOf('/');
        String name = text.substring(slash + 1);
        return !name.isEmpty() && isLabelValue(name) && (slash < 0 || isDnsSubdomain(text.substring(0, slash)));
    }

    /** The amount that a quantity such as {@code 500m} or {@code 8Gi} stands for. */
    public static Optional<BigDecimal> quantity(String text) {
        Matcher parts = QUANTITY.matcher(text);
        if (!parts.matches()) {
            return Optional.empty();
        }
        BigDecimal amount = new BigDecimal(parts.group(1));
        if (parts.group(2) != null) {
            amount = amount.multiply(BigDecimal.valueOf(1024).pow("KMGTPE".indexOf(parts.group(2)) + 1));
        } else if (parts.group(3) != null) {
            amount = amount.scaleByPowerOfTen(Integer.parseInt(parts.group(3)));
        } else if (parts.group(4) != null) {
            amount = amount.scaleByPowerOfTen(3 * ("num kMGTPE".indexOf(parts.group(4)) - 3));
        }
        return Optional.of(amount);
    }

    /** A length of time as Go writes it, such as {@code 1h30m}, or in days. */
    public static Optional<Duration> duration(String text) {
        return Optional.of(text.equals("0") ? "0s" : text)
                .filter(DURATION.asMatchPredicate())
                .map(given -> Duration.ofMillis(DURATION_PART
                        .matcher(given)
                        .results()
                        .mapToLong(part -> Math.round(
                                Double.parseDouble(part.group(1)) * MILLISECONDS.getOrDefault(part.group(2), 0L)))
                        .sum()));
    }

    /** A time in RFC 3339 form. */
    public static Optional<Instant> time(String text) {
        try {
            return TIME_WITH_SECONDS.matcher(text).matches()
                    ? Optional.of(OffsetDateTime.parse(text).toInstant())
                    : Optional.empty();
        } catch (DateTimeParseException e) {
            return Optional.empty();
        }
    }

    /** The text as one word of a POSIX shell command, for the commands that our messages suggest. */
    public static String shellWord(String text) {
        return text.matches("[A-Za-z0-9_@%+=:,./-]+") ? text : "'" + text.replace("'", "'\\''") + "'";
    }

    /** The text with a space for whatever could end a line, steer a terminal or reverse what it shows. */
    public static String oneLine(String text) {
        return UNPRINTABLE.matcher(text).replaceAll(" ");
    }

    /** The same for text that has lines of its own, with a question mark for each such character. */
    public static String printable(String text) {
        return UNPRINTABLE.matcher(text).replaceAll(run -> run.group().replaceAll("[^\n]", "?"));
    }
}
