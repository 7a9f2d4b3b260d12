package org.kubeflow.profiles.preflight;

import com.fasterxml.jackson.databind.JsonNode;
import java.util.ArrayList;
import java.util.Collection;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.Function;
import java.util.stream.Stream;
import org.kubeflow.profiles.api.Json;
import org.kubeflow.profiles.api.PermissionRule;

/** RBAC rules, compared as the API server compares them. */
public final class Rules {
    private Rules() {}

    /** Splits rules into single permissions, to be held in the given namespace. */
    public static List<Permission> split(JsonNode rules, String namespace) {
        List<Permission> permissions = new ArrayList<>();
        for (JsonNode rule : rules) {
            List<String> names =
                    rule.path("resourceNames").isEmpty() ? List.of("") : Json.strings(rule.path("resourceNames"));
            for (String verb : Json.strings(rule.path("verbs"))) {
                for (String group : Json.strings(rule.path("apiGroups"))) {
                    for (String resource : Json.strings(rule.path("resources"))) {
                        names.forEach(
                                name -> permissions.add(new Permission(verb, group, resource, name, namespace, "")));
                    }
                }
                Json.strings(rule.path("nonResourceURLs"))
                        .forEach(url -> permissions.add(new Permission(verb, "", "", "", "", url)));
            }
        }
        return permissions;
    }

    /** Whether one of the held rules covers the permission, leaving namespaces aside. */
    public static boolean cover(JsonNode held, Permission permission) {
        for (JsonNode rule : held) {
            if (hasOrAll(rule.path("verbs"), permission.verb())
                    && (permission.url().isEmpty()
                            ? coversResource(rule, permission)
                            : coversUrl(rule, permission.url()))) {
                return true;
            }
        }
        return false;
    }

    private static boolean coversResource(JsonNode rule, Permission permission) {
        int slash = permission.resource().indexOf('/');
        JsonNode names = rule.path("resourceNames");
        return hasOrAll(rule.path("apiGroups"), permission.group())
                && (hasOrAll(rule.path("resources"), permission.resource())
                        || (slash >= 0
                                && has(
                                        rule.path("resources"),
                                        "*" + permission.resource().substring(slash))))
                && (names.isEmpty() || (!permission.name().isEmpty() && has(names, permission.name())));
    }

    private static boolean coversUrl(JsonNode rule, String url) {
        return Json.strings(rule.path("nonResourceURLs")).stream()
                .anyMatch(held ->
                        held.equals(url) || (held.endsWith("*") && url.startsWith(held.replaceAll("\\*+$", ""))));
    }

    private static boolean hasOrAll(JsonNode list, String value) {
        return has(list, "*") || has(list, value);
    }

    private static boolean has(JsonNode list, String value) {
        for (JsonNode item : list) {
            if (item.asText().equals(value)) {
                return true;
            }
        }
        return false;
    }

    /** Few rules that grant exactly these permissions, in a stable order. */
    public static List<PermissionRule> compact(Collection<Permission> permissions) {
        Set<Permission> all = Set.copyOf(permissions);
        List<PermissionRule> rules = all.stream()
                .filter(permission -> !permission.impliedBy(all))
                .map(permission -> permission.url().isEmpty()
                        ? new PermissionRule(
                                permission.namespace(),
                                List.of(permission.group()),
                                List.of(permission.resource()),
                                permission.name().isEmpty() ? List.of() : List.of(permission.name()),
                                List.of(),
                                List.of(permission.verb()))
                        : new PermissionRule(
                                "",
                                List.of(),
                                List.of(),
                                List.of(),
                                List.of(permission.url()),
                                List.of(permission.verb())))
                .toList();
        rules = merge(rules, rule -> List.of(rule.resources(), rule.resourceNames()));
        rules = merge(
                rules, rule -> List.of(rule.resources(), rule.resourceNames().isEmpty(), rule.verbs()));
        return merge(rules, rule -> List.of(rule.resourceNames(), rule.verbs()));
    }

    /** Joins the rules that differ in the one list that {@code same} leaves out. */
    private static List<PermissionRule> merge(List<PermissionRule> rules, Function<PermissionRule, List<Object>> same) {
        Map<List<Object>, PermissionRule> merged = new HashMap<>();
        rules.forEach(rule -> merged.merge(
                List.of(rule.namespace(), rule.apiGroups(), rule.nonResourceURLs(), same.apply(rule)),
                rule,
                (a, b) -> new PermissionRule(
                        a.namespace(),
                        a.apiGroups(),
                        union(a.resources(), b.resources()),
                        union(a.resourceNames(), b.resourceNames()),
                        a.nonResourceURLs(),
                        union(a.verbs(), b.verbs()))));
        return merged.values().stream()
                .sorted(Comparator.comparing(rule -> List.of(
                                rule.namespace() + " ",
                                rule.apiGroups(),
                                rule.resources(),
                                rule.resourceNames(),
                                rule.nonResourceURLs(),
                                rule.verbs())
                        .toString()))
                .toList();
    }

    private static List<String> union(List<String> a, List<String> b) {
        return Stream.concat(a.stream(), b.stream()).distinct().sorted().toList();
    }
}
