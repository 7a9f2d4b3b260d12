package org.kubeflow.profiles.api;

import com.fasterxml.jackson.annotation.JsonProperty;
import java.util.Locale;
import org.jspecify.annotations.Nullable;
import io.quarkus.runtime.annotations.RegisterForReflection;

@RegisterForReflection
public record Contributor(@Nullable SubjectKind kind, String name, String namespace, @Nullable Role role) {
    public enum Role {
        @JsonProperty("admin")
        ADMIN,
        @JsonProperty("edit")
        EDIT,
        @JsonProperty("view")
        VIEW;

        public String text() {
            return name().toLowerCase(Locale.ROOT);
        }
    }

    public Subject subject() {
        return new Subject(kind, name, namespace, "");
    }
}
