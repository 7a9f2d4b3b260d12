package org.kubeflow.profiles.apply;

import java.util.Locale;
import org.kubeflow.profiles.api.ResourceKind;
import org.kubeflow.profiles.plan.LiveResource;

/** Something that was written. Logs, Events and metrics follow from these. */
public record Change(Type type, ResourceKind kind, String namespace, String name) {
    public enum Type {
        CREATED,
        UPDATED,
        REPLACED,
        DELETED,
        RELEASED;

        public String text() {
            return name().toLowerCase(Locale.ROOT);
        }
    }

    public Change(Type type, LiveResource object) {
        this(type, object.kind(), object.namespace(), object.name());
    }

    public String describe() {
        return type.text() + " " + kind.kind() + " " + (namespace.isEmpty() ? "" : namespace + "/") + name;
    }
}
