package org.kubeflow.profiles.api;

/** What keeps a Profile from being ready. The message names the cause and the cure. */
public record Problem(Reason reason, String message, boolean stalled) {
    public Problem(Reason reason, String message) {
        this(reason, message, reason.needsPerson());
    }

    public static Problem invalid(String field, String complaint) {
        return new Problem(Reason.INVALID_SPEC, field + ": " + complaint);
    }

    public static Problem notAllowed(String field, String complaint) {
        return new Problem(Reason.NOT_ALLOWED, field + ": " + complaint);
    }
}
