package org.kubeflow.profiles.harness;

import io.vertx.core.http.HttpServerResponse;
import java.util.Map;

/** An answer that the {@link FaultProxy} gives in the API server's place. */
record Reply(int code, String body) {
    static Reply failure(int code, String message) {
        String reason = switch (code) {
            case 401 -> "Unauthorized";
            case 403 -> "Forbidden";
            case 404 -> "NotFound";
            case 405 -> "MethodNotAllowed";
            case 409 -> "Conflict";
            case 410 -> "Expired";
            case 422 -> "Invalid";
            case 429 -> "TooManyRequests";
            case 503 -> "ServiceUnavailable";
            default -> "InternalError";
        };
        return failure(code, reason, message);
    }

    static Reply failure(int code, String reason, String message) {
        var status = Map.of(
                "apiVersion",
                "v1",
                "kind",
                "Status",
                "status",
                "Failure",
                "code",
                code,
                "reason",
                reason,
                "message",
                message);
        return new Reply(code, Json.tree(status).toString());
    }

    void sendTo(HttpServerResponse response) {
        response.setStatusCode(code).putHeader("Content-Type", Api.JSON).end(body);
    }
}
