package org.kubeflow.profiles.kube.client;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ArrayNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import io.fabric8.kubernetes.client.KubernetesClient;
import jakarta.inject.Singleton;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.Objects;
import java.util.Optional;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.function.Consumer;
import java.util.function.Function;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;
import org.kubeflow.profiles.api.ApiException;
import org.kubeflow.profiles.api.Json;
import org.kubeflow.profiles.api.Kinds;
import org.kubeflow.profiles.api.ResourceKind;
import org.kubeflow.profiles.api.WellKnown;

/** The requests that we make, on plain JSON. Every method throws {@link ApiException} on a failure. */
@Singleton
public class ApiServer {

    private static final String JSON = "application/json";
    private static final String MANAGER = "?fieldManager=" + WellKnown.OPERATOR;
    private static final String DRY_RUN = "&dryRun=All";
    private static final String STRICT = "&fieldValidation=Strict";

    private final Transport transport;
    private final KubernetesClient client;
    private volatile @Nullable String user;

    public ApiServer(Transport transport, KubernetesClient client) {
        this.transport = transport;
        this.client = client;
    }

    /** The namespace that the kubeconfig's context names, or "default"; none without a context. */
    public Optional<String> contextNamespace() {
        return Optional.ofNullable(client.getConfiguration().getCurrentContext())
                .map(current -> Objects.requireNonNullElse(current.getContext().getNamespace(), ""))
                .map(name -> name.isEmpty() ? "default" : name);
    }

    /** The same server for another user, by impersonation. */
    public ApiServer as(String user) {
        return new ApiServer(Transport.impersonating(user, client), client);
    }

    /** The name under which the server knows the caller. */
    public String whoAmI() {
        String name = user;
        if (name == null) {
            name = review("authentication.k8s.io", "SelfSubjectReview", Json.object())
                    .at("/userInfo/username")
                    .asText();
            user = name;
        }
        return name;
    }

    /** Posts one of the reviews, which store nothing, and returns its status. */
    public JsonNode review(String group, String kind, ObjectNode spec) {
        ObjectNode review = Json.object().put("apiVersion", group + "/v1").put("kind", kind);
        if (!spec.isEmpty()) {
            review.set("spec", spec);
        }
        return transport
                .send(kind, "POST", "/apis/" + group + "/v1/" + kind.toLowerCase(Locale.ROOT) + "s", JSON, review)
                .path("status");
    }

    /** The versions in which an API group is served. */
    List<String> versionsOf(String group) {
        return unlessMissing(() -> transport.send("discover " + group, "GET", "/apis/" + group, JSON, null)).stream()
                .flatMap(found -> found.path("versions").valueStream())
                .map(version -> version.path("groupVersion").asText())
                .toList();
    }

    /** A tag that changes with the kinds that the server offers; empty if it has none. */
    String discoveryTag(String known) {
        return transport.tagOf(
                "/apis", "application/json;g=apidiscovery.k8s.io;v=v2;as=APIGroupDiscoveryList," + JSON, known);
    }

    Optional<JsonNode> discover(String apiVersion) {
        return unlessMissing(
                () -> transport.send("discover " + apiVersion, "GET", ApiPaths.root(apiVersion), JSON, null));
    }

    public Optional<JsonNode> get(ResourceKind kind, String namespace, String name) {
        return unlessMissing(() -> send("get", "GET", kind, namespace, name, "", JSON, null));
    }

    /** Hands over the objects one at a time. An empty namespace means all of them, an empty selector everything. */
    public void forEach(ResourceKind kind, String namespace, String labelSelector, Consumer<JsonNode> action) {
        paged(kind, namespace, labelSelector, "", false).forEach(action);
    }

    /** The same with nothing of each object but its metadata. */
    public void forEachMetadata(ResourceKind kind, String namespace, String labelSelector, Consumer<JsonNode> action) {
        paged(kind, namespace, labelSelector, "", true).forEach(action);
    }

    public PagedList paged(
            ResourceKind kind, String namespace, String labelSelector, String fieldSelector, boolean metadataOnly) {
        return new PagedList(
                transport,
                "list " + ApiPaths.describe(kind, namespace, ""),
                ApiPaths.path(kind, namespace, "") + "?labelSelector=" + ApiPaths.encode(labelSelector)
                        + "&fieldSelector=" + ApiPaths.encode(fieldSelector),
                metadataOnly);
    }

    /** Only for kinds that no tenant writes, since it holds every object whole. */
    public final List<JsonNode> list(ResourceKind kind, String namespace, String labelSelector) {
        List<JsonNode> items = new ArrayList<>();
        forEach(kind, namespace, labelSelector, items::add);
        return items;
    }

    /**
     * The objects of one name in all namespaces, which takes permission for that name only.
     *
     * @param summary what to keep of each, since any tenant can make one of that name
     * @param latest false lets the server answer from its cache, which is cheap and may be a moment behind
     */
    public <T> List<T> listNamed(ResourceKind kind, String name, boolean latest, Function<JsonNode, T> summary) {
        String query =
                "?fieldSelector=" + ApiPaths.encode("metadata.name=" + name) + (latest ? "" : "&resourceVersion=0");
        List<T> found = new ArrayList<>();
        transport.list(
                "list " + kind.kind(),
                ApiPaths.path(kind, "", "") + query,
                false,
                object -> found.add(summary.apply(object)));
        return found;
    }

    /** The version from which a watch on this kind would start now. */
    public String currentVersion(ResourceKind kind) {
        return send("list", "GET", kind, "", "", "?limit=1", JSON, null)
                .path("metadata")
                .path("resourceVersion")
                .asText();
    }

    public JsonNode create(ResourceKind kind, JsonNode object) {
        return create(kind, object, writeQuery(kind));
    }

    /** Runs a creation through authorization, admission and validation. Stores nothing, and gives what would be stored. */
    public JsonNode dryRunCreate(ResourceKind kind, JsonNode object) {
        if (kind.is(Kinds.PROJECT_REQUEST)) {
            throw new IllegalArgumentException(
                    "OpenShift ignores dryRun on a ProjectRequest, and would make the project");
        }
        return create(kind, object, writeQuery(kind) + DRY_RUN);
    }

    private JsonNode create(ResourceKind kind, JsonNode object, String query) {
        String namespace = object.path("metadata").path("namespace").asText();
        String what = "create "
                + ApiPaths.describe(
                        kind, namespace, object.path("metadata").path("name").asText());
        return withoutSecrets(
                kind, () -> transport.send(what, "POST", ApiPaths.path(kind, namespace, "") + query, JSON, object));
    }

    /** An array is sent as a JSON patch, an object as a merge patch. */
    public JsonNode patch(ResourceKind kind, String namespace, String name, JsonNode patch) {
        return send("patch", "PATCH", kind, namespace, name, writeQuery(kind), patchType(patch), patch);
    }

    /** A merge patch of a cluster-scoped object, which the server refuses if it has a field that the schema lacks. */
    public JsonNode patchStrictly(ResourceKind kind, String name, ObjectNode patch, boolean dryRun) {
        return send(
                "patch", "PATCH", kind, "", name, MANAGER + STRICT + (dryRun ? DRY_RUN : ""), patchType(patch), patch);
    }

    /** Gives what would be stored. */
    public JsonNode dryRunPatch(ResourceKind kind, String namespace, String name, JsonNode patch) {
        return send("patch", "PATCH", kind, namespace, name, writeQuery(kind) + DRY_RUN, patchType(patch), patch);
    }

    /** What a forced server-side apply of a cluster-scoped object by that field manager would store. */
    public JsonNode dryRunApply(ResourceKind kind, String name, String manager, JsonNode object) {
        return send(
                "apply",
                "PATCH",
                kind,
                "",
                name,
                "?force=true&fieldManager=" + ApiPaths.encode(manager) + DRY_RUN,
                "application/apply-patch+yaml",
                object);
    }

    /** Replaces the whole status of a cluster-scoped object, provided that it still has this UID and its schema has these fields. */
    public JsonNode replaceStatus(ResourceKind kind, String name, String uid, JsonNode status) {
        return replaceStatus(kind, name, uid, status, Json.object());
    }

    /** @param expected the write is refused unless these fields of the stored status have these values; null for none */
    public JsonNode replaceStatus(ResourceKind kind, String name, String uid, JsonNode status, ObjectNode expected) {
        ArrayNode patch = requiringUid(uid);
        expected.forEachEntry((field, value) -> patch.addObject()
                .put("op", "test")
                .put("path", "/status/" + field)
                .set("value", value));
        patch.addObject().put("op", "add").put("path", "/status").set("value", status);
        try {
            return patchStatus(kind, name, patch, "");
        } catch (ApiException e) {
            throw e.cause() == ApiException.Cause.PATCH_MISFIT ? e.withheld("it has changed since it was read") : e;
        }
    }

    /** Sets these fields of the status and leaves the others. The server answers 504 if a webhook holds it for two seconds. */
    public JsonNode mergeStatusQuickly(ResourceKind kind, String name, String uid, ObjectNode fields) {
        ArrayNode patch = requiringUid(uid);
        fields.forEachEntry((field, value) -> patch.addObject()
                .put("op", "add")
                .put("path", "/status/" + field)
                .set("value", value));
        return patchStatus(kind, name, patch, "&timeout=2s");
    }

    private static ArrayNode requiringUid(String uid) {
        ArrayNode patch = Json.array();
        patch.addObject().put("op", "test").put("path", "/metadata/uid").put("value", uid);
        return patch;
    }

    private JsonNode patchStatus(ResourceKind kind, String name, ArrayNode patch, String query) {
        return send(
                "write the status of",
                "PATCH",
                kind,
                "",
                name,
                "/status" + MANAGER + STRICT + query,
                patchType(patch),
                patch);
    }

    /**
     * Deletes the object with this UID, and no successor of the same name.
     *
     * @return the server's answer; none when that object was gone already
     */
    public Optional<JsonNode> delete(ResourceKind kind, String namespace, String name, String uid) {
        return delete(kind, namespace, name, uid, "Background");
    }

    public Optional<JsonNode> delete(ResourceKind kind, String namespace, String name, String uid, String propagation) {
        try {
            return delete(kind, namespace, name, Json.object().put("uid", uid), propagation);
        } catch (ApiException e) {
            if (e.cause() == ApiException.Cause.OTHER_UID) {
                return Optional.empty();
            }
            throw e;
        }
    }

    /** Deletes every object of a kind in a namespace, which needs no permission to read them. Gives their number. */
    public int deleteAll(ResourceKind kind, String namespace, int graceSeconds) {
        ObjectNode options = Json.object()
                .put("apiVersion", "v1")
                .put("kind", "DeleteOptions")
                .put("gracePeriodSeconds", graceSeconds);
        var count = new AtomicInteger();
        transport.deleteCollection(
                "delete the " + kind.plural() + " in " + namespace,
                ApiPaths.path(kind, namespace, ""),
                options,
                object -> count.incrementAndGet());
        return count.get();
    }

    /** Deletes the object only while it is as it was read. Says whether it did. */
    public boolean deleteVersion(ResourceKind kind, String name, String uid, String version) {
        try {
            return delete(kind, "", name, Json.object().put("uid", uid).put("resourceVersion", version), "Background")
                    .isPresent();
        } catch (ApiException e) {
            if (e.conflict()) {
                return false;
            }
            throw e;
        }
    }

    private Optional<JsonNode> delete(
            ResourceKind kind, String namespace, String name, ObjectNode preconditions, String propagation) {
        ObjectNode options = Json.object()
                .put("apiVersion", "v1")
                .put("kind", "DeleteOptions")
                .put("propagationPolicy", propagation)
                .set("preconditions", preconditions);
        return unlessMissing(() -> send("delete", "DELETE", kind, namespace, name, "", JSON, options));
    }

    private JsonNode send(
            String verb,
            String method,
            ResourceKind kind,
            String namespace,
            String name,
            String suffix,
            String contentType,
            @Nullable JsonNode body) {
        String what = verb + " " + ApiPaths.describe(kind, namespace, name);
        return withoutSecrets(
                kind,
                () -> transport.send(what, method, ApiPaths.path(kind, namespace, name) + suffix, contentType, body));
    }

    /** Validation and admission may quote the object that they refuse, and our errors end up in status and logs. */
    private static JsonNode withoutSecrets(ResourceKind kind, Supplier<JsonNode> request) {
        try {
            return request.get();
        } catch (ApiException e) {
            if (kind.is(Kinds.SECRET) && e.code() != ApiException.NO_ANSWER && !e.deniedByRbac() && !e.conflict()) {
                throw e.withheld("HTTP " + e.code() + " (the answer is withheld, as it may quote the Secret)");
            }
            throw e;
        }
    }

    private static Optional<JsonNode> unlessMissing(Supplier<JsonNode> request) {
        try {
            return Optional.of(request.get());
        } catch (ApiException e) {
            if (e.notFound()) {
                return Optional.empty();
            }
            throw e;
        }
    }

    /** A misspelt field in a class's object must not vanish. An SCC may have fields that an older OpenShift lacks. */
    private static String writeQuery(ResourceKind kind) {
        return kind.namespaced() ? MANAGER + STRICT : MANAGER;
    }

    private static String patchType(JsonNode patch) {
        return patch.isArray() ? "application/json-patch+json" : "application/merge-patch+json";
    }
}
