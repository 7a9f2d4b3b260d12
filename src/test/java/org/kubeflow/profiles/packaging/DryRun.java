package org.kubeflow.profiles.packaging;

import com.fasterxml.jackson.databind.node.ObjectNode;
import org.kubeflow.profiles.harness.Api;
import org.kubeflow.profiles.harness.Json;
import org.kubeflow.profiles.harness.Kind;

/** Asks the API server to judge a write without storing it. Each method gives the refusal, or "" for none. */
record DryRun(Api api) {
    /** The id is "namespace/name", or a cluster-scoped "name". */
    String create(Kind kind, String id, String yaml) {
        int slash = id.indexOf('/');
        ObjectNode object = ((ObjectNode) Json.yaml(yaml))
                .put("apiVersion", kind.apiVersion())
                .put("kind", kind.name());
        object.withObject("/metadata").put("name", id.substring(slash + 1));
        return send("POST", kind.collection(id.substring(0, Math.max(slash, 0))), Api.JSON, object.toString());
    }

    String patch(Kind kind, String id, String yaml) {
        return send("PATCH", kind.path(id), Api.MERGE_PATCH, Json.yaml(yaml).toString());
    }

    String delete(Kind kind, String id) {
        return send("DELETE", kind.path(id), Api.JSON, null);
    }

    String delete(Kind kind, String id, String options) {
        return send(
                "DELETE",
                kind.path(id),
                Api.JSON,
                ((ObjectNode) Json.yaml(options))
                        .set("dryRun", Json.yaml("[All]"))
                        .toString());
    }

    private String send(String method, String path, String contentType, String body) {
        var response = api.send(method, path + "?dryRun=All", contentType, body);
        return response.isSuccessful()
                ? ""
                : Json.parse(response.body()).required("message").asText();
    }
}
