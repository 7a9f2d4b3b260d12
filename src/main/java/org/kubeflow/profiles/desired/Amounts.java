package org.kubeflow.profiles.desired;

import com.fasterxml.jackson.databind.JsonNode;
import java.math.BigDecimal;
import java.math.RoundingMode;
import java.util.Map;
import java.util.TreeMap;
import java.util.regex.Pattern;
import org.kubeflow.profiles.api.Json;
import org.kubeflow.profiles.api.Syntax;

/** Amounts of resources, as a quota counts them: {@code cpu} and {@code requests.cpu} are one. */
public final class Amounts {
    private static final BigDecimal KIBI = BigDecimal.valueOf(1024);

    private static final Pattern MEANS_REQUESTS = Pattern.compile("cpu|memory|ephemeral-storage|hugepages-.*");

    private Amounts() {}

    public static String resource(String name) {
        return MEANS_REQUESTS.matcher(name).matches() ? "requests." + name : name;
    }

    /** Of two limits on one resource the lower holds. What is no quantity is left out. */
    public static Map<String, BigDecimal> of(Map<String, String> quantities) {
        Map<String, BigDecimal> amounts = new TreeMap<>();
        quantities.forEach((name, text) ->
                Syntax.quantity(text).ifPresent(amount -> amounts.merge(resource(name), amount, BigDecimal::min)));
        return amounts;
    }

    public static Map<String, BigDecimal> of(JsonNode quantities) {
        return of(Json.stringMap(quantities));
    }

    /** What a quota's spec holds every pod to. One with a scope holds only some. */
    public static Map<String, BigDecimal> ofUnscoped(JsonNode spec) {
        return spec.path("scopes").isEmpty()
                        && spec.at("/scopeSelector/matchExpressions").isEmpty()
                ? of(spec.path("hard"))
                : Map.of();
    }

    public static Map<String, BigDecimal> greater(Map<String, BigDecimal> some, Map<String, BigDecimal> others) {
        Map<String, BigDecimal> greater = new TreeMap<>(some);
        others.forEach((resource, amount) -> greater.merge(resource, amount, BigDecimal::max));
        return greater;
    }

    /** As a quantity, with a binary suffix for bytes where that is exact. */
    public static String text(String resource, BigDecimal amount) {
        if (amount.stripTrailingZeros().scale() > 0) {
            return amount.movePointRight(3).setScale(0, RoundingMode.UP).toPlainString() + "m";
        }
        BigDecimal rest = amount;
        int power = 0;
        while (resource.matches(".*(memory|storage|hugepages-.*)")
                && power < 6
                && rest.signum() != 0
                && rest.remainder(KIBI).signum() == 0) {
            rest = rest.divideToIntegralValue(KIBI);
            power++;
        }
        return rest.toBigInteger() + (power == 0 ? "" : "KMGTPE".charAt(power - 1) + "i");
    }
}
