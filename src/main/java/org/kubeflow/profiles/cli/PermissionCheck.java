package org.kubeflow.profiles.cli;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ArrayNode;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;
import org.kubeflow.profiles.api.Json;
import org.kubeflow.profiles.kube.ApiServer;
import org.kubeflow.profiles.plan.Operation;
import org.kubeflow.profiles.plan.ProfilePlan;
import org.kubeflow.profiles.preflight.MissingPermission;
import org.kubeflow.profiles.preflight.OperatorPermissions;
import org.kubeflow.profiles.preflight.Permission;
import org.kubeflow.profiles.preflight.Preflight;

/**
 * Collects the permissions that one user lacks. Only the reviews are made as that user: the cluster is read with the
 * caller's permissions, so that an account which may not even list Profiles gets its whole report at once.
 */
final class PermissionCheck {
    private final ApiServer asUser;
    private final Preflight preflight;
    private final Map<Permission, MissingPermission> found = new LinkedHashMap<>();

    /** @param user none for the caller */
    PermissionCheck(@Nullable String user, ApiServer server, Preflight preflight) {
        asUser = user == null ? server : server.as(user);
        this.preflight = preflight.as(asUser);
    }

    String user() {
        return asUser.whoAmI();
    }

    void check(List<Operation> operations) {
        add(preflight.missing(operations));
    }

    /** @param sample the plan of a sample Profile of that class */
    void checkClass(ProfilePlan sample) {
        sample.provision().ifPresent(provision -> add(preflight.missingForClass(provision.desired())));
    }

    /** Everything that the Profile has counts, also what is in place, since that must be kept so. */
    void checkProfile(ProfilePlan plan) {
        plan.provision().ifPresent(provision -> {
            boolean placed = provision.placement().refusal() == null;
            List<Operation> operations = new ArrayList<>(Operation.knownRoles(provision.desired()));
            operations.addAll(OperatorPermissions.onProfiles());
            provision.kinds().forEach(kind -> operations.add(Operation.toWatch(kind)));
            if (placed) {
                operations.addAll(provision.namespace().operations());
            }
            provision
                    .desired()
                    .objectsAndPending()
                    .forEach(resource -> operations.add(Operation.toManage(
                            resource, placed && provision.placement().live() != null)));
            check(operations);
        });
    }

    private void add(List<MissingPermission> more) {
        more.forEach(missing -> found.putIfAbsent(missing.permission(), missing));
    }

    /** Without those that a wider one includes. */
    List<MissingPermission> missing() {
        return found.values().stream()
                .filter(missing -> !missing.permission().impliedBy(found.keySet()))
                .toList();
    }

    ArrayNode rows() {
        ArrayNode rows = Json.array();
        for (MissingPermission missing : missing()) {
            Permission permission = missing.permission();
            rows.addObject()
                    .put("verb", permission.verb())
                    .put("apiGroup", permission.group())
                    .put("resource", permission.url().isEmpty() ? permission.resource() : permission.url())
                    .put("name", permission.name())
                    .put("namespace", permission.namespace())
                    .put("why", missing.why());
        }
        return rows;
    }

    static void printTable(JsonNode rows) {
        Output.table(rows, "verb", "resource", "apiGroup", "name", "namespace", "why");
    }
}
