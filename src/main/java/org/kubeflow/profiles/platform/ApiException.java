package org.kubeflow.profiles.platform;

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

    /** Admission policies and terminating namespaces answer 403 too; this is a refusal for want of rights. */
    public boolean deniedByRbac() {
        return code == 403 && (answer.contains("\" cannot ") || escalationRefused());
    }

    public boolean escalationRefused() {
        return code == 403 && answer.contains("attempting to grant RBAC permissions");
    }
}
