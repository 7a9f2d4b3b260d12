package org.kubeflow.profiles.kube;

import com.fasterxml.jackson.databind.JsonNode;
import io.fabric8.kubernetes.client.KubernetesClient;
import io.fabric8.kubernetes.client.RequestConfig;
import io.fabric8.kubernetes.client.RequestConfigBuilder;
import io.fabric8.kubernetes.client.http.HttpClient;
import io.fabric8.kubernetes.client.http.HttpRequest;
import io.fabric8.kubernetes.client.http.HttpResponse;
import jakarta.enterprise.context.ApplicationScoped;
import jakarta.inject.Inject;
import java.io.ByteArrayInputStream;
import java.io.IOException;
import java.io.InputStream;
import java.io.UncheckedIOException;
import java.time.Duration;
import java.util.Objects;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.Semaphore;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.TimeoutException;
import java.util.function.BooleanSupplier;
import org.eclipse.microprofile.config.inject.ConfigProperty;
import org.jspecify.annotations.Nullable;
import org.kubeflow.profiles.api.ApiException;
import org.kubeflow.profiles.api.Json;

/**
 * Sends one request, within the bound on requests in flight. Only a 429 is sent again from here: after any other
 * failure the caller must look again before it writes, and may have access to take away first.
 */
@ApplicationScoped
public class Transport {
    /** One worker makes one request at a time, so the SDK's count of workers is the bound as well. */
    public static final String BOUND = "quarkus.operator-sdk.concurrent-reconciliation-threads";

    private static final int HEADER_SECONDS = 10;
    private static final int BODY_SECONDS = 20;
    private static final int ATTEMPTS = 5;
    private static final long LONGEST_PAUSE_SECONDS = 60;

    private final HttpClient http;
    private final String base;
    private final Semaphore inFlight;
    private volatile BooleanSupplier mayWrite = () -> true;

    @Inject
    public Transport(KubernetesClient client, @ConfigProperty(name = BOUND) int bound) {
        this(client, client.getConfiguration().getRequestConfig(), bound);
    }

    private Transport(KubernetesClient client, RequestConfig requests, int bound) {
        var noRetries = new RequestConfigBuilder(requests)
                .withRequestRetryBackoffLimit(0)
                .build();

        http = client.getHttpClient()
                .newBuilder()
                .tag(noRetries)
                .addOrReplaceInterceptor(BodyDeadline.NAME, new BodyDeadline(Duration.ofSeconds(BODY_SECONDS)))
                .build();
        base = client.getMasterUrl().toString().replaceAll("/$", "");
        inFlight = new Semaphore(bound, true);
    }

    static Transport impersonating(String user, KubernetesClient client) {
        var requests = new RequestConfigBuilder(client.getConfiguration().getRequestConfig())
                .withImpersonateUsername(user)
                .build();
        return new Transport(client, requests, 1);
    }

    /** Refuses every write from now on, at the last moment, unless the condition holds. */
    public void writeOnlyWhile(BooleanSupplier condition) {
        mayWrite = condition;
    }

    public boolean mayWrite() {
        return mayWrite.getAsBoolean();
    }

    /** @param what the request in words, for the error message */
    JsonNode send(String what, String method, String path, String contentType, @Nullable JsonNode body) {
        HttpRequest.Builder request = http.newHttpRequestBuilder()
                .uri(base + path)
                .timeout(HEADER_SECONDS, TimeUnit.SECONDS)
                .header("Accept", "application/json");
        if (body != null) {
            request.method(method, contentType, body.toString());
        }
        boolean writes = body != null && !path.contains(".k8s.io/v1/selfsubject");
        try {
            inFlight.acquire();
            try {
                return decode(what, exchange(what, request.build(), writes));
            } finally {
                inFlight.release();
            }
        } catch (InterruptedException e) {
            Thread.currentThread().interrupt();
            throw new ApiException(what, ApiException.NO_ANSWER, "interrupted");
        } catch (ExecutionException | TimeoutException e) {
            Throwable cause = Objects.requireNonNullElse(e.getCause(), e);
            throw new ApiException(
                    what,
                    ApiException.NO_ANSWER,
                    "no answer from " + base + " (" + Objects.requireNonNullElse(cause.getMessage(), "timed out")
                            + ")");
        }
    }

    private HttpResponse<byte[]> exchange(String what, HttpRequest request, boolean writes)
            throws InterruptedException, ExecutionException, TimeoutException {
        for (int attempt = 1; ; attempt++) {
            if (writes && !mayWrite.getAsBoolean()) {
                throw new ApiException(
                        what, ApiException.NO_ANSWER, "not sent, as this replica does not hold the Lease");
            }
            HttpResponse<byte[]> response =
                    http.sendAsync(request, byte[].class).get(HEADER_SECONDS + BODY_SECONDS, TimeUnit.SECONDS);
            if (response.code() != 429 || attempt == ATTEMPTS) {
                return response;
            }
            String retryAfter = String.valueOf(response.header("Retry-After"));
            TimeUnit.SECONDS.sleep(
                    retryAfter.matches("\\d{1,9}") ? Math.min(Long.parseLong(retryAfter), LONGEST_PAUSE_SECONDS) : 1);
        }
    }

    private static JsonNode decode(String what, HttpResponse<byte[]> response) {
        JsonNode body;
        try (InputStream in = Compression.inflated(
                new ByteArrayInputStream(Objects.requireNonNullElse(response.body(), new byte[0])))) {
            body = Json.parse(in.readAllBytes());
        } catch (IOException | UncheckedIOException e) {
            throw new ApiException(
                    what,
                    response.isSuccessful() ? ApiException.NO_ANSWER : response.code(),
                    "HTTP " + response.code() + ", not in JSON");
        }
        if (!response.isSuccessful()) {
            throw new ApiException(what, response.code(), body.path("message").asText("HTTP " + response.code()));
        }
        return body;
    }
}
