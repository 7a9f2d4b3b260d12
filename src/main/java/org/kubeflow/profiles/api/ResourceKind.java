package org.kubeflow.profiles.api;

import com.fasterxml.jackson.databind.node.ObjectNode;

/** A kind and where the API server serves it. */
public record ResourceKind(String group, String version, String kind, String plural, boolean namespaced) {
    public String apiVersion() {
        return group.isEmpty() ? version : group + "/" + version;
    }

    /** The same for every version of the kind. */
    public String id() {
        return group.isEmpty() ? kind : kind + "." + group;
    }

    public boolean is(ResourceKind other) {
        return kind.equals(other.kind) && group.equals(other.group);
    }

    /** An object of this kind with nothing but its name. */
    public ObjectNode newObject(String namespace, String name) {
        ObjectNode object = Json.object().put("apiVersion", apiVersion()).put("kind", kind);
        ObjectNode metadata = object.putObject("metadata").put("name", name);
        if (namespaced) {
            metadata.put("namespace", namespace);
        }
        return object;
    }
}
