package org.kubeflow.profiles.harness;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import io.fabric8.kubernetes.client.KubernetesClientException;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.function.BiConsumer;

/**
 * A stand-in for OpenShift's projectrequests. Like the real one it works with its own permissions, makes the caller the
 * project's admin, discards the request's labels and annotations, and ignores dryRun.
 */
public final class ProjectRequests {
    static final String API = "/apis/project.openshift.io/v1";

    private static final Kind TOKEN_REVIEW = Kind.of("authentication.k8s.io/v1", "TokenReview");
    private static final JsonNode DISCOVERY = Json.yaml("""
            apiVersion: v1
            kind: APIResourceList
            groupVersion: project.openshift.io/v1
            resources:
            - {name: projectrequests, singularName: projectrequest, kind: ProjectRequest, namespaced: false,
               verbs: [create, list]}
            """);

    private final Api api;
    private final List<String> created = new CopyOnWriteArrayList<>();
    private volatile boolean available = true;
    private volatile BiConsumer<String, String> template = this::bindAdmin;

    ProjectRequests(Cluster cluster) {
        api = cluster.api();
    }

    /** While unavailable, everything answers 503, as an aggregated API does during an upgrade. */
    public void setAvailable(boolean available) {
        this.available = available;
    }

    /** Replaces {@link #bindAdmin} as what fills a project, given its name and requester. Throwing undoes it. */
    public void setTemplate(BiConsumer<String, String> template) {
        this.template = template;
    }

    /** The default template. */
    public void bindAdmin(String project, String requester) {
        api.create(Kind.ROLE_BINDING, project + "/admin", """
                roleRef: {apiGroup: rbac.authorization.k8s.io, kind: ClusterRole, name: admin}
                subjects: [{kind: User, name: "%s"}]
                """, requester);
    }

    /** The names of the projects made so far. */
    public List<String> created() {
        return List.copyOf(created);
    }

    Reply answer(Call call, String authorization, String body) {
        if (!available) {
            return Reply.failure(503, "the server is currently unable to handle the request");
        }
        if (call.path().equals(API)) {
            return new Reply(200, DISCOVERY.toString());
        }
        if (!call.path().equals(API + "/projectrequests")) {
            return Reply.failure(404, "the server could not find the requested resource");
        }
        Subject caller = authenticate(authorization);
        if (caller.user().isEmpty()) {
            return Reply.failure(401, "Unauthorized");
        }
        if (!caller.can("create", "projectrequests.project.openshift.io", "")) {
            return Reply.failure(403, "You may not request a new project via this API.");
        }
        return switch (call.method()) {
            case "POST" -> create(Json.parse(body), caller.user());
            case "GET" ->
                new Reply(
                        200,
                        Json.yaml("{apiVersion: v1, kind: Status, status: Success}")
                                .toString());
            default -> Reply.failure(405, "projectrequests can only be created and listed");
        };
    }

    private Subject authenticate(String authorization) {
        var review = Map.of("spec", Map.of("token", authorization.replaceFirst("^Bearer ", "")));
        JsonNode user = api.create(TOKEN_REVIEW, "", Json.tree(review)).at("/status/user");
        List<String> groups = Json.elements(user.path("groups")).stream()
                .map(JsonNode::asText)
                .toList();
        return new Subject(api, user.path("username").asText(), groups);
    }

    private Reply create(JsonNode request, String requester) {
        String name = request.at("/metadata/name").asText();
        String displayName = request.path("displayName").asText();
        if (!name.matches("[a-z0-9][-a-z0-9]{0,61}[a-z0-9]") || displayName.matches("(?s).*[\n\t].*")) {
            return Reply.failure(422, "ProjectRequest \"" + name + "\" is invalid");
        }
        if (name.matches("(openshift|kubernetes|kube)(-.*)?")) {
            return Reply.failure(403, "cannot request a project with the name \"" + name + "\"");
        }
        var annotations = Map.of(
                "openshift.io/display-name", displayName,
                "openshift.io/description", request.path("description").asText(),
                "openshift.io/requester", requester);
        ObjectNode namespace;
        try {
            var metadata = Map.of("name", name, "annotations", annotations);
            namespace = (ObjectNode) api.create(Kind.NAMESPACE, "", Json.tree(Map.of("metadata", metadata)));
        } catch (KubernetesClientException e) {
            return e.getCode() == 409
                    ? Reply.failure(
                            409, "AlreadyExists", "project.project.openshift.io \"" + name + "\" already exists")
                    : Reply.failure(500, e.getMessage());
        }
        try {
            template.accept(name, requester);
        } catch (RuntimeException e) {
            api.delete(Kind.NAMESPACE, name);
            return Reply.failure(500, "the project template failed: " + e.getMessage());
        }
        created.add(name);
        return new Reply(
                201,
                namespace
                        .put("apiVersion", "project.openshift.io/v1")
                        .put("kind", "Project")
                        .toString());
    }
}
