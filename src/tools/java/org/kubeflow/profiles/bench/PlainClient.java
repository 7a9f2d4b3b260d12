package org.kubeflow.profiles.bench;

import org.kubeflow.profiles.harness.Api;
import org.kubeflow.profiles.harness.Json;
import org.kubeflow.profiles.harness.Kind;

/** The writes that a Profile needs, with no watch, read, comparison or review: what no operator can beat. */
record PlainClient(Api api) {
    private static final String PROFILE = """
            {"apiVersion":"kubeflow.org/v1","kind":"Profile","metadata":{"name":"%1$s"},
             "spec":{"owner":{"kind":"User","name":"%1$s@example.test"},"resourceQuotaSpec":{"hard":{"cpu":"4","memory":"8Gi"}}}}""";

    String createProfile(String name) {
        return api.request("POST", Kind.PROFILE.collection(""), Api.JSON, PROFILE.formatted(name));
    }

    /** A new Profile's finalizer, its eight objects, its status and its Event. */
    void provision(String name, String profile, Blueprint blueprint) {
        String uid = Json.parse(profile).at("/metadata/uid").asText();
        patch(Kind.PROFILE.path(name), "{\"metadata\":{\"finalizers\":[\"profile-finalizer\"]}}");
        createObjects(name, uid, blueprint);
        patch(Kind.PROFILE.path(name) + "/status", blueprint.fill(blueprint.status(), name, uid));
        create(blueprint.event(), name, uid, blueprint);
    }

    void createObjects(String name, String uid, Blueprint blueprint) {
        blueprint.objects().forEach(template -> create(template, name, uid, blueprint));
    }

    void setPodQuota(String name, int pods) {
        patch(
                Kind.RESOURCE_QUOTA.path(name + "/kf-resource-quota"),
                "{\"spec\":{\"hard\":{\"pods\":\"" + pods + "\"}}}");
    }

    private void create(Blueprint.Template template, String name, String uid, Blueprint blueprint) {
        api.request(
                "POST",
                template.kind().collection(blueprint.fill(template.namespace(), name, uid)),
                Api.JSON,
                blueprint.fill(template.json(), name, uid));
    }

    private void patch(String path, String patch) {
        api.request("PATCH", path, Api.MERGE_PATCH, patch);
    }
}
