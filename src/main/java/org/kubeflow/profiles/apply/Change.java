package org.kubeflow.profiles.apply;

import java.util.Locale;
import org.kubeflow.profiles.api.ResourceKind;

/** Something that was written. Logs, Events and metrics follow from these. */
public record Change(Action action, ResourceKind kind, String namespace, String name) {
    public enum Action {
        CREATED,
        UPDATED,
        REPLACED,
        DELETED,
        RELEASED;

        public String text() {
            return name().toLowerCase(Locale.ROOT);
        }
    }

    public Change(Action action, Observed object) {
        this(action, object.kind(), object.namespace(), object.name());
    }

    public String describe() {
        return action.text() + " " + kind.kind() + " " + (namespace.isEmpty() ? "" : namespace + "/") + name;
    }
}
