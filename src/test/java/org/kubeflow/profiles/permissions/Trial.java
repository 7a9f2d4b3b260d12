package org.kubeflow.profiles.permissions;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ArrayNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.SplittableRandom;
import java.util.stream.Stream;
import org.kubeflow.profiles.harness.Dice;
import org.kubeflow.profiles.harness.Json;

/**
 * One generated case: permissions that a user holds, and roles and bindings that the user wants to apply. The held permissions
 * are the needed ones, each widened, narrowed or misplaced a little, so that most cases lie close to the border.
 */
final class Trial {
    private static final String RBAC = "rbac.authorization.k8s.io";
    private static final List<String> VERBS = List.of("get", "list", "create", "*");
    private static final List<String> GROUPS = List.of("", "apps", "*");
    private static final List<String> RESOURCES = List.of("pods", "pods/exec", "deployments/scale", "*/scale", "*");
    private static final List<String> URLS = List.of("/logs", "/logs/today", "/logs/*", "/logs*", "*");

    /** Of the user, its namespace and all its objects. */
    final String name;

    final List<ObjectNode> existing = new ArrayList<>();
    final List<ObjectNode> desired = new ArrayList<>();
    final ArrayNode heldEverywhere = (ArrayNode) Json.parse("[]");
    final ArrayNode heldInNamespace = (ArrayNode) Json.parse("[]");
    private final Dice dice;

    Trial(long seed, int number) {
        name = "case-" + number;
        dice = new Dice(new SplittableRandom(seed * 1_000_003 + number).nextLong());
        boolean clusterRole = dice.oneIn(2);
        ObjectNode role = role(clusterRole);
        switch (dice.between(0, 6)) {
            case 0, 1 -> wantRole(role);
            case 2, 3 -> {
                wantRole(role);
                wantBinding(role);
            }
            case 4, 5 -> {
                existing.add(role);
                wantBinding(role);
            }
            default -> wantBinding(role); // to a role that does not exist
        }
        if (!dice.oneIn(4)) {
            role.path("rules").forEach(rule -> hold((ObjectNode) rule, clusterRole));
        }
    }

    private ObjectNode role(boolean clusterWide) {
        ObjectNode role = object(clusterWide ? "ClusterRole" : "Role");
        ArrayNode rules = role.putArray("rules");
        for (int i = dice.between(0, 1); i >= 0; i--) {
            if (clusterWide && dice.oneIn(4)) {
                rules.add(Json.tree(Map.of("verbs", List.of("get"), "nonResourceURLs", some(URLS))));
            } else {
                List<String> names = dice.oneIn(3) ? some(List.of("a", "b")) : List.of();
                rules.add(rule(some(VERBS), dice.pick(GROUPS), some(RESOURCES), names));
            }
        }
        if (clusterWide && dice.oneIn(10)) {
            role.set("aggregationRule", Json.yaml("clusterRoleSelectors: [{matchLabels: {none: such}}]"));
            rules.removeAll();
        }
        return role;
    }

    private void wantRole(ObjectNode role) {
        want(role, role.deepCopy().without(List.of("rules", "aggregationRule")));
        if (dice.oneIn(3)) {
            holdOn(role, List.of("escalate"), dice.oneIn(2), isClusterWide(role));
        }
    }

    private void wantBinding(ObjectNode role) {
        ObjectNode binding = object(isClusterWide(role) && dice.oneIn(2) ? "ClusterRoleBinding" : "RoleBinding");
        binding.set("roleRef", Json.yaml("{apiGroup: %s, kind: %s, name: %s}", RBAC, role.get("kind"), name));
        ObjectNode before = binding.deepCopy();
        binding.set("subjects", Json.yaml("[{apiGroup: %s, kind: User, name: somebody}]", RBAC));
        want(binding, before);
        if (dice.between(1, 5) <= 2) {
            holdOn(role, List.of("bind"), dice.oneIn(2), isClusterWide(binding));
        }
    }

    private void want(ObjectNode object, ObjectNode before) {
        desired.add(object);
        if (dice.oneIn(4)) {
            existing.add(before);
        }
        holdOn(object, List.of("get", "create", "patch"), dice.oneIn(8), isClusterWide(object));
    }

    private void holdOn(ObjectNode object, List<String> verbs, boolean byName, boolean everywhere) {
        String resource = object.path("kind").asText().toLowerCase(Locale.ROOT) + "s";
        hold(rule(verbs, RBAC, List.of(resource), byName ? List.of(name) : List.of()), everywhere);
    }

    private void hold(ObjectNode needed, boolean everywhere) {
        ObjectNode rule = needed.deepCopy();
        boolean urls = rule.has("nonResourceURLs");
        switch (dice.between(0, urls ? 2 : 15)) {
            case 0 -> rule.set(urls ? "nonResourceURLs" : "resources", Json.tree(some(urls ? URLS : RESOURCES)));
            case 3 ->
                rule.putArray(dice.pick(List.of("verbs", "apiGroups", "resources")))
                        .add("*");
            case 4 -> rule.set("resourceNames", Json.tree(some(List.of("a", "b", name))));
            case 5 -> rule.remove("resourceNames");
            case 6 -> rule.putArray("verbs").add(needed.at("/verbs/0"));
            default -> {}
        }
        (dice.oneIn(everywhere ? 8 : 2) ? heldInNamespace : heldEverywhere).add(rule);
    }

    private ObjectNode object(String kind) {
        var object = (ObjectNode) Json.yaml("{apiVersion: %s/v1, kind: %s, metadata: {name: %s}}", RBAC, kind, name);
        if (!isClusterWide(object)) {
            object.withObject("/metadata").put("namespace", name);
        }
        return object;
    }

    private static boolean isClusterWide(JsonNode object) {
        return object.path("kind").asText().startsWith("Cluster");
    }

    private static ObjectNode rule(List<String> verbs, String group, List<String> resources, List<String> names) {
        return (ObjectNode) Json.tree(
                Map.of("verbs", verbs, "apiGroups", List.of(group), "resources", resources, "resourceNames", names));
    }

    private List<String> some(List<String> choices) {
        return Stream.generate(() -> dice.pick(choices))
                .limit(dice.between(1, 2))
                .distinct()
                .toList();
    }

    @Override
    public String toString() {
        return "%s%nheld everywhere: %s%nheld in its namespace: %s%nexisting: %s%nwanted: %s"
                .formatted(name, heldEverywhere, heldInNamespace, existing, desired);
    }
}
