package org.kubeflow.profiles.api;

import com.fasterxml.jackson.databind.JsonNode;
import java.util.List;
import java.util.regex.Pattern;
import java.util.stream.Collectors;

/** A request that the API server refused or did not answer. Expected in normal operation, so it has no stack trace. */
public final class ApiException extends RuntimeException {
    private static final long serialVersionUID = 1;

    public static final int NO_ANSWER = 0;

    static final String ALTERED = "the server changed what was sent";

    /** The causes that the server tells apart only in words. This is the one place that reads them. */
    public enum Cause {
        ESCALATION("attempting to grant RBAC permissions"),
        NO_PERMISSION("\" cannot "),
        /** The namespace is being deleted, a new quota has not been counted yet, or admission has yet to see a consent. */
        NOT_YET("being terminated|status unknown for quota|is not marked for a Profile"),
        QUOTA_EXCEEDED("exceeded quota"),
        UNKNOWN_FIELD("strict decoding error"),
        /** A JSON patch does not fit the object, and the server does not say where. */
        PATCH_MISFIT("rejected our request due to an error"),

        OTHER_UID("UID in"),
        WEBHOOK_FAILED("failed calling webhook"),
        /** The write went through, but the server or a webhook changed what we sent. */
        STORED_OTHERWISE(""),
        /** Not sent: somebody keeps undoing our writes to the object, and the next one has to wait. */
        CONTESTED(""),
        OTHER("");

        private final Pattern words;

        Cause(String words) {
            this.words = Pattern.compile(words);
        }

        static Cause of(int code, String answer) {
            List<Cause> possible = switch (code) {
                case 403 -> List.of(ESCALATION, NO_PERMISSION, NOT_YET, QUOTA_EXCEEDED);
                case 400, 422 -> List.of(UNKNOWN_FIELD, PATCH_MISFIT);
                case 409 -> List.of(OTHER_UID);
                case 500 -> List.of(WEBHOOK_FAILED);
                default -> List.of();
            };
            return possible.stream()
                    .filter(cause -> cause.words.matcher(answer).find())
                    .findFirst()
                    .orElse(OTHER);
        }
    }

    /** One field that validation has refused, as in {@code spec.containers[0].image}. */
    public record Field(String path, String complaint) {}

    private final String request;
    private final int code;
    private final String answer;
    private final Cause cause;
    private final transient List<Field> fields;

    public ApiException(String request, int code, String answer) {
        this(request, code, answer, Cause.of(code, answer));
    }

    public ApiException(String request, int code, String answer, Cause cause) {
        this(request, code, answer, cause, List.of());
    }

    private ApiException(String request, int code, String answer, Cause cause, List<Field> fields) {
        super(request + ": " + answer, null, false, false);
        this.request = request;
        this.code = code;
        this.answer = answer;
        this.cause = cause;
        this.fields = fields;
    }

    /** From the server's Status. Validation quotes whole objects before it says what is wrong, and those are left out. */
    public static ApiException of(String request, int code, JsonNode status) {
        List<Field> fields = status.at("/details/causes")
                .valueStream()
                .filter(cause -> code == 422
                        && !cause.path("field").asText().isEmpty()
                        && !cause.path("message").asText().contains("rules were not checked"))
                .map(cause -> new Field(
                        cause.path("field").asText(),
                        cause.path("message").asText().replaceFirst("(?s)^Invalid value: .{100,}[}\\]\"]: ", "")))
                .toList();
        String whole = status.path("message").asText("HTTP " + code);
        String answer = fields.isEmpty()
                ? whole
                : fields.stream()
                        .map(field -> field.path() + ": " + field.complaint())
                        .distinct()
                        .collect(Collectors.joining(", "));
        return new ApiException(request, code, answer, Cause.of(code, whole), fields);
    }

    /** The same without the server's words, which may quote the object. */
    public ApiException withheld(String instead) {
        return new ApiException(
                request,
                code,
                instead,
                cause,
                fields.stream().map(field -> new Field(field.path(), instead)).toList());
    }

    /** @param object its kind and name */
    public static ApiException storedOtherwise(String object) {
        return new ApiException(
                "store " + object + " as desired",
                422,
                ALTERED + "; look for a mutating admission webhook or policy",
                Cause.STORED_OTHERWISE);
    }

    public String answer() {
        return answer;
    }

    /** Empty unless the object itself is invalid. A policy or a webhook names none. */
    public List<Field> fields() {
        return fields;
    }

    /** As a sentence. A refusal starts with its cause, since that is what a column or an alert has room for. */
    public String explain() {
        return refused() ? answer + " (could not " + request + ")" : "Could not " + getMessage();
    }

    public int code() {
        return code;
    }

    public Cause cause() {
        return cause;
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

    /** Whether the same request would get the same answer again. */
    public boolean refused() {
        return invalid() || (code == 403 && cause != Cause.NOT_YET);
    }

    public boolean refusedOrWebhookFailed() {
        return refused() || cause == Cause.WEBHOOK_FAILED;
    }

    /** Admission policies and terminating namespaces answer 403 too; this is a refusal for a missing permission. */
    public boolean deniedByRbac() {
        return cause == Cause.NO_PERMISSION || cause == Cause.ESCALATION;
    }
}
