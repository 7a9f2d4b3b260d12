package org.kubeflow.profiles.platform;

import io.fabric8.kubernetes.client.KubernetesClientException;
import java.util.Objects;
import org.kubeflow.profiles.api.ResourceKind;

/** A request that the API server refused or did not answer. Expected in normal operation, so it has no stack trace. */
public final class ApiException extends RuntimeException {
    private static final long serialVersionUID = 1;
    public static final int NO_ANSWER = 0;

    private final int code;
    private final String answer;

    public ApiException(String request, int code, String answer) {
        super(request + ": " + answer, null, false, false);
        this.code = code;
        this.answer = answer;
    }

    /** Finds the server's answer among the wrappings that an informer's failure to start comes in. */
    public static ApiException ofWatch(ResourceKind kind, Throwable failure) {
        String request = "watch " + kind.plural();
        if (failure instanceof KubernetesClientException refusal && refusal.getStatus() != null) {
            return new ApiException(
                    request,
                    refusal.getCode(),
                    String.valueOf(refusal.getStatus().getMessage()));
        }
        return failure.getCause() != null
                ? ofWatch(kind, failure.getCause())
                : new ApiException(request, NO_ANSWER, Objects.requireNonNullElse(failure.getMessage(), "timed out"));
    }

    public int code() {
        return code;
    }

    public String answer() {
        return answer;
    }

    public boolean notFound() {
        return code == 404;
    }

    public boolean conflict() {
        return code == 409;
    }

    public boolean invalid() {
        return code == 422 || code == 400;
    }

    /** Whether a strict write was refused for a field that the schema lacks. */
    public boolean unknownField() {
        return invalid() && answer.contains("strict decoding error");
    }

    /** Admission policies and terminating namespaces answer 403 too; this is a refusal for want of rights. */
    public boolean deniedByRbac() {
        return code == 403 && (answer.contains("\" cannot ") || escalationRefused());
    }

    public boolean escalationRefused() {
        return code == 403 && answer.contains("attempting to grant RBAC permissions");
    }
}
