package org.kubeflow.profiles.cloud;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import com.google.api.client.http.ByteArrayContent;
import com.google.api.client.http.GenericUrl;
import com.google.api.client.http.HttpRequestFactory;
import com.google.api.client.http.HttpResponse;
import com.google.api.client.http.javanet.NetHttpTransport;
import com.google.auth.http.HttpCredentialsAdapter;
import com.google.auth.oauth2.GoogleCredentials;
import java.io.IOException;
import java.util.Objects;
import java.util.Optional;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;
import org.kubeflow.profiles.api.Json;

/** Google Cloud's IAM, with the credentials that Google's library finds. */
final class GcpIam implements Iam {
    /** Below this, a read hides the conditions of bindings, and a write erases them. */
    private static final int VERSION = 3;

    private static final int TIMEOUT_MILLIS = 10_000;

    private final String endpoint;
    private @Nullable HttpRequestFactory requests;

    GcpIam(String endpoint) {
        this.endpoint = endpoint;
    }

    @Override
    public Policy read(String account) {
        return new AccountPolicy(post(account, "getIamPolicy?options.requestedPolicyVersion=" + VERSION, new byte[0]));
    }

    /** The document has the etag of its read, so that a rival's write is never overwritten. */
    @Override
    public void write(String account, Policy policy) {
        if (!policy.document().hasNonNull("etag")) {
            throw new CloudException(CloudException.Cause.OTHER, "the policy came without an etag");
        }
        post(
                account,
                "setIamPolicy",
                Json.bytes(Json.object()
                        .set("policy", policy.document().<ObjectNode>deepCopy().put("version", VERSION))));
    }

    private ObjectNode post(String account, String method, byte[] body) {
        var url = new GenericUrl(
                endpoint + "/v1/projects/" + projectOf(account) + "/serviceAccounts/" + account + ":" + method);
        try {
            HttpResponse response = requests()
                    .buildPostRequest(url, new ByteArrayContent("application/json", body))
                    .setConnectTimeout(TIMEOUT_MILLIS)
                    .setReadTimeout(TIMEOUT_MILLIS)
                    .setNumberOfRetries(1)
                    .setFollowRedirects(false)
                    .setThrowExceptionOnExecuteError(false)
                    .execute();
            Optional<ObjectNode> answer = Json.parseObject(response.parseAsString());
            return answer.filter(json -> response.isSuccessStatusCode())
                    .orElseThrow(() -> failure(
                            response.getStatusCode(),
                            answer.orElseGet(Json::object).path("error")));
        } catch (IOException e) {
            throw new CloudException(CloudException.Cause.OTHER, e.getMessage());
        }
    }

    private synchronized HttpRequestFactory requests() throws IOException {
        if (requests == null) {
            requests = new NetHttpTransport()
                    .createRequestFactory(new HttpCredentialsAdapter(GoogleCredentials.getApplicationDefault()
                            .createScoped("https://www.googleapis.com/auth/cloud-platform")));
        }
        return requests;
    }

    /** With the wildcard for a project, a missing account would be refused like a forbidden one. */
    private static String projectOf(String account) {
        Matcher parts = Pattern.compile(".*@([^.]+)\\.iam\\.gserviceaccount\\.com|(.+)@appspot\\.gserviceaccount\\.com")
                .matcher(account);
        return parts.matches() ? Objects.requireNonNullElse(parts.group(1), parts.group(2)) : "-";
    }

    /** A 404 that is not IAM's own may be a wrong endpoint's, and proves nothing. */
    private static CloudException failure(int code, JsonNode error) {
        String message = error.path("message").asText();
        CloudException.Cause cause = code == 404 && error.isObject()
                ? CloudException.Cause.ABSENT
                : code == 409
                        ? CloudException.Cause.CONFLICT
                        : code == 400 && message.matches("(?is).*(too many|too large|limit|maximum).*")
                                ? CloudException.Cause.FULL
                                : CloudException.Cause.OTHER;
        return new CloudException(cause, (code + " " + error.path("status").asText()).strip() + ": " + message);
    }
}
