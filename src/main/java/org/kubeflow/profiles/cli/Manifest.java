package org.kubeflow.profiles.cli;

import com.fasterxml.jackson.databind.JsonNode;
import org.kubeflow.profiles.api.Kinds;
import org.kubeflow.profiles.api.ResourceKind;

/** One Kubernetes object from a file. */
record Manifest(String file, Located source) {
    JsonNode object() {
        return source.value();
    }

    String apiVersion() {
        return object().path("apiVersion").asText();
    }

    String kind() {
        return object().path("kind").asText();
    }

    String name() {
        return object().path("metadata").path("name").asText();
    }

    /** In any version of the kind's group. */
    boolean is(ResourceKind kind) {
        return kind().equals(kind.kind())
                && (kind.group().isEmpty()
                        ? !apiVersion().contains("/")
                        : apiVersion().startsWith(kind.group() + "/"));
    }

    boolean isProfileOrClass() {
        return is(Kinds.PROFILE) || is(Kinds.PROFILE_CLASS);
    }

    /** Puts the file and the line before a message that starts with a field's path. */
    String locate(String message) {
        return file + ":" + source.lineOf(message) + ": " + message;
    }

    /** Of a kind that the operator reads. */
    boolean isOurs() {
        return isProfileOrClass() || is(Kinds.PROFILE_GROUP);
    }

    CommandException refusal(String field, String complaint) {
        return new CommandException(locate(field + ": " + complaint));
    }
}
