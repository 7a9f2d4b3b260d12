package org.kubeflow.profiles.preflight;

import java.util.List;
import org.jspecify.annotations.Nullable;
import org.kubeflow.profiles.plan.Operation;

/**
 * RBAC's second check on a role or a binding: the writer needs {@code bypass}, or every permission that the write grants.
 *
 * @param bypass {@code escalate} or {@code bind}
 * @param granted none when the role that a binding refers to is not in the batch
 */
record Escalation(
        Operation operation, Permission bypass, @Nullable List<Permission> granted) {
    /** What writing an aggregated ClusterRole takes in place of {@code escalate}. */
    static final List<Permission> EVERYTHING =
            List.of(new Permission("*", "*", "*", "", "", ""), new Permission("*", "", "", "", "", "*"));

    boolean binds() {
        return bypass.verb().equals("bind");
    }

    /**
     * The narrowest grant that lets the write through. For a binding that is {@code bind} on one name, unless the role
     * only grants {@code use}. For a role it is the rules not held, since {@code escalate} allows any rules at all.
     */
    List<MissingPermission> fix(List<Permission> notHeld) {
        if (binds()
                && (notHeld.isEmpty()
                        || !notHeld.stream()
                                .allMatch(permission -> permission.verb().equals("use")))) {
            return List.of(new MissingPermission(bypass, "to bind that role, without holding all of its rules"));
        }
        if (operation
                        .object()
                        .path("aggregationRule")
                        .path("clusterRoleSelectors")
                        .isEmpty()
                && !notHeld.isEmpty()) {
            String why = "to grant it in " + operation.kind().kind() + " " + operation.name() + ", without "
                    + bypass.verb() + " on " + bypass.resource();
            return notHeld.stream()
                    .map(permission -> new MissingPermission(permission, why))
                    .toList();
        }
        return List.of(
                new MissingPermission(bypass, "to write " + operation.kind().kind() + " " + operation.name()));
    }
}
