package org.kubeflow.profiles.controller;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import com.fasterxml.jackson.databind.node.TextNode;
import io.fabric8.zjsonpatch.JsonPatch;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.TreeMap;
import java.util.function.Consumer;
import java.util.function.Predicate;
import org.kubeflow.profiles.api.ApiException;
import org.kubeflow.profiles.api.Json;
import org.kubeflow.profiles.api.ResourceKind;
import org.kubeflow.profiles.kube.client.ApiServer;

/** Stores objects as they are given. It has versions, UIDs and finalizers, but no defaults, validation or permissions. */
final class InMemoryApiServer extends ApiServer {
    final Map<String, ObjectNode> objects = new TreeMap<>();
    final List<String> writes = new ArrayList<>();
    Predicate<String> refused = write -> false;
    private int version;

    InMemoryApiServer() {
        super(null, null);
    }

    @Override
    public Optional<JsonNode> get(ResourceKind kind, String namespace, String name) {
        return Optional.ofNullable(objects.get(key(kind, namespace, name))).map(JsonNode::deepCopy);
    }

    @Override
    public JsonNode create(ResourceKind kind, JsonNode object) {
        String name = object.at("/metadata/name").asText();
        String key = key(kind, object.at("/metadata/namespace").asText(), name);
        record("create", kind, name);
        if (objects.containsKey(key)) {
            throw new ApiException("create " + key, 409, "already exists");
        }
        ObjectNode created = object.deepCopy();
        created.withObject("/metadata")
                .put("uid", "uid-" + version)
                .put("generation", 1)
                .putIfAbsent("creationTimestamp", TextNode.valueOf("2027-01-01T00:00:00Z"));
        return store(key, created);
    }

    @Override
    public JsonNode patch(ResourceKind kind, String namespace, String name, JsonNode patch) {
        record("patch", kind, name);
        String key = key(kind, namespace, name);
        JsonNode before =
                get(kind, namespace, name).orElseThrow(() -> new ApiException("patch " + key, 404, "not found"));
        var after = (ObjectNode) (patch.isArray() ? JsonPatch.apply(patch, before) : Json.merged(before, patch));
        if (!after.at("/metadata/resourceVersion").equals(before.at("/metadata/resourceVersion"))) {
            throw new ApiException("patch " + key, 409, "the object has been modified");
        }
        if (!after.path("spec").equals(before.path("spec"))) {
            after.withObject("/metadata")
                    .put("generation", before.at("/metadata/generation").asInt() + 1);
        }
        return store(key, after);
    }

    @Override
    public JsonNode patchStrictly(ResourceKind kind, String name, ObjectNode patch, boolean dryRun) {
        return patch(kind, "", name, patch.without("status"));
    }

    @Override
    public JsonNode mergeStatusQuickly(ResourceKind kind, String name, String uid, ObjectNode fields) {
        return patch(kind, "", name, Json.object().set("status", fields));
    }

    @Override
    public JsonNode replaceStatus(ResourceKind kind, String name, String uid, JsonNode status, ObjectNode expected) {
        record("patch", kind, name);
        String key = key(kind, "", name);
        return store(key, objects.get(key).deepCopy().set("status", status));
    }

    @Override
    public Optional<JsonNode> delete(ResourceKind kind, String namespace, String name, String uid, String propagation) {
        record("delete", kind, name);
        return get(kind, namespace, name).map(object -> {
            object.withObject("/metadata").put("deletionTimestamp", "2027-02-01T00:00:00Z");
            return store(key(kind, namespace, name), (ObjectNode) object);
        });
    }

    @Override
    public boolean deleteVersion(ResourceKind kind, String name, String uid, String version) {
        return get(kind, "", name)
                        .filter(object ->
                                object.at("/metadata/resourceVersion").asText().equals(version))
                        .isPresent()
                && delete(kind, "", name, uid).isPresent();
    }

    @Override
    public int deleteAll(ResourceKind kind, String namespace, int graceSeconds) {
        record("delete", kind, "all");
        int before = objects.size();
        objects.keySet().removeIf(key -> key.startsWith(key(kind, namespace, "")));
        return before - objects.size();
    }

    /** Of a selector, it knows only a key and a key's value. */
    @Override
    public void forEach(ResourceKind kind, String namespace, String selector, Consumer<JsonNode> action) {
        String[] term = selector.split("=", 2);
        for (String key : List.copyOf(objects.keySet())) {
            JsonNode label = objects.get(key).at("/metadata/labels").path(term[0]);
            if (key.startsWith(namespace.isEmpty() ? kind.kind() + "/" : key(kind, namespace, ""))
                    && (selector.isEmpty()
                            || (label.isTextual()
                                    && (term.length == 1 || label.asText().equals(term[1]))))) {
                action.accept(objects.get(key).deepCopy());
            }
        }
    }

    @Override
    public void forEachMetadata(ResourceKind kind, String namespace, String selector, Consumer<JsonNode> action) {
        forEach(kind, namespace, selector, action);
    }

    private void record(String verb, ResourceKind kind, String name) {
        String write = verb + " " + kind.kind() + " " + name;
        if (refused.test(write)) {
            throw new ApiException(write, 422, "refused");
        }
        writes.add(write);
    }

    private JsonNode store(String key, ObjectNode object) {
        ObjectNode metadata = object.withObject("/metadata").put("resourceVersion", String.valueOf(++version));
        if (metadata.has("deletionTimestamp") && metadata.path("finalizers").isEmpty()) {
            objects.remove(key);
        } else {
            objects.put(key, object);
        }
        return object.deepCopy();
    }

    private static String key(ResourceKind kind, String namespace, String name) {
        return kind.kind() + "/" + namespace + "/" + name;
    }
}
