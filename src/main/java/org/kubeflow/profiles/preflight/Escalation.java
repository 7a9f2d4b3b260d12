package org.kubeflow.profiles.preflight;

import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * RBAC's second check on a role or a binding: the writer needs {@code bypass}, or every right that the write grants.
 *
 * @param bypass {@code escalate} or {@code bind}
 * @param granted none when the role that a binding refers to is not in the batch
 */
record Escalation(Intent intent, Right bypass, @Nullable List<Right> granted) {
    /** What writing an aggregated ClusterRole takes in place of {@code escalate}. */
    static final List<Right> EVERYTHING =
            List.of(new Right("*", "*", "*", "", "", ""), new Right("*", "", "", "", "", "*"));

    boolean binds() {
        return bypass.verb().equals("bind");
    }

    /**
     * The narrowest grant that lets the write through. For a binding that is {@code bind} on one name, unless the role
     * only grants {@code use}. For a role it is the rules not held, since {@code escalate} allows any rules at all.
     */
    List<Gap> cure(List<Right> notHeld) {
        if (binds()
                && (notHeld.isEmpty()
                        || !notHeld.stream().allMatch(right -> right.verb().equals("use")))) {
            return List.of(new Gap(bypass, "to bind that role, without holding all of its rules"));
        }
        if (intent.object().path("aggregationRule").path("clusterRoleSelectors").isEmpty() && !notHeld.isEmpty()) {
            String why = "to grant it in " + intent.kind().kind() + " " + intent.name() + ", without " + bypass.verb()
                    + " on " + bypass.resource();
            return notHeld.stream().map(right -> new Gap(right, why)).toList();
        }
        return List.of(new Gap(bypass, "to write " + intent.kind().kind() + " " + intent.name()));
    }
}
