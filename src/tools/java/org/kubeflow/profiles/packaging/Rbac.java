package org.kubeflow.profiles.packaging;

import com.fasterxml.jackson.databind.node.ArrayNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.Stream;
import org.kubeflow.profiles.api.Json;
import org.kubeflow.profiles.api.Kinds;
import org.kubeflow.profiles.api.PermissionRule;
import org.kubeflow.profiles.api.ResourceKind;
import org.kubeflow.profiles.api.WellKnown;

/** Turns the operator's rules into roles and bindings for its account. */
final class Rbac {
    /** Where the manifests put the operator, unless an overlay moves it. */
    private static final String NAMESPACE = WellKnown.OPERATOR;

    private Rbac() {}

    /** A ClusterRole for the cluster-wide rules and a Role for the rest, each with its binding, all of this name. */
    static List<ObjectNode> objects(String name, List<PermissionRule> rules) {
        List<ObjectNode> objects = new ArrayList<>(clusterGrant(name, clusterWide(rules), NAMESPACE));
        objects.addAll(grant(Kinds.ROLE, Kinds.ROLE_BINDING, name, inOwnNamespace(rules), NAMESPACE));
        return objects;
    }

    static List<ObjectNode> clusterGrant(String name, ArrayNode rules, String accountNamespace) {
        return grant(Kinds.CLUSTER_ROLE, Kinds.CLUSTER_ROLE_BINDING, name, rules, accountNamespace);
    }

    static ArrayNode clusterWide(List<PermissionRule> rules) {
        return policyRules(rules.stream().filter(rule -> rule.namespace().isEmpty()));
    }

    static ArrayNode inOwnNamespace(List<PermissionRule> rules) {
        return policyRules(rules.stream().filter(rule -> !rule.namespace().isEmpty()));
    }

    private static ArrayNode policyRules(Stream<PermissionRule> rules) {
        return Json.array()
                .addAll(rules.<ObjectNode>map(rule -> Json.tree(rule).without("namespace"))
                        .toList());
    }

    private static List<ObjectNode> grant(
            ResourceKind roleKind, ResourceKind bindingKind, String name, ArrayNode rules, String namespace) {
        if (rules.isEmpty()) {
            return List.of();
        }
        ObjectNode role = roleKind.newObject(namespace, name).set("rules", rules);
        ObjectNode binding = bindingKind.newObject(namespace, name);
        binding.putObject("roleRef")
                .put("apiGroup", Kinds.RBAC)
                .put("kind", roleKind.kind())
                .put("name", name);
        binding.putArray("subjects")
                .addObject()
                .put("kind", "ServiceAccount")
                .put("name", WellKnown.OPERATOR)
                .put("namespace", namespace);
        return List.of(role, binding);
    }
}
