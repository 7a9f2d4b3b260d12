package org.kubeflow.profiles.harness;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import io.vertx.core.http.HttpServer;
import io.vertx.core.http.HttpServerOptions;
import io.vertx.core.http.HttpServerResponse;
import io.vertx.core.net.PemKeyCertOptions;
import java.nio.file.Path;
import java.util.Base64;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.UUID;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.function.Consumer;
import java.util.function.Function;

/** A real admission webhook on loopback, until it is closed. It fails open, after the default ten seconds unless told otherwise. */
public final class Webhook implements AutoCloseable {
    private static final Kind CONFIGURATION =
            Kind.of("admissionregistration.k8s.io/v1", "MutatingWebhookConfiguration");
    private static final Kind SERVICE = Kind.of("v1", "Service");

    private final Api api;
    private final String name = "webhook-" + UUID.randomUUID() + ".example.test";
    private final HttpServer server;
    private final AtomicInteger calls = new AtomicInteger();
    private final Set<Runnable> held = ConcurrentHashMap.newKeySet();
    private volatile boolean probed;

    /** What the webhook does with a write: its answer, or none to leave the write waiting. */
    public interface Behaviour extends Function<JsonNode, Optional<ObjectNode>> {}

    public static Behaviour hang() {
        return request -> Optional.empty();
    }

    public static Behaviour refuse() {
        return request -> Optional.of(
                (ObjectNode) Json.yaml("{allowed: false, status: {code: 403, message: refused by a webhook}}"));
    }

    /** @param patch a JSON patch, as YAML */
    public static Behaviour mutate(String patch) {
        String encoded =
                Base64.getEncoder().encodeToString(Json.yaml(patch).toString().getBytes(UTF_8));
        return request -> Optional.of(allowed().put("patchType", "JSONPatch").put("patch", encoded));
    }

    /** @param condition a CEL expression that chooses among the creations and updates of that kind */
    public Webhook(Cluster cluster, Kind kind, String condition, int timeoutSeconds, Behaviour behaviour) {
        api = cluster.api();
        Path certificate = cluster.admin().certificate();
        var keys = new PemKeyCertOptions()
                .setCertPath(certificate.toString())
                .setKeyPath(cluster.controlPlane().servingKey().toString());
        server = Io.unchecked(Loopback.VERTX
                .createHttpServer(new HttpServerOptions().setSsl(true).setKeyCertOptions(keys))
                .requestHandler(http -> http.body()
                        .onSuccess(body ->
                                review(Json.parse(body.toString()).path("request"), behaviour, http.response())))
                .listen(Loopback.freePort(), Loopback.HOST)
                .toCompletionStage()
                .toCompletableFuture()::get);
        api.create(
                CONFIGURATION,
                name,
                """
                webhooks:
                - name: %s
                  admissionReviewVersions: [v1]
                  sideEffects: None
                  failurePolicy: Ignore
                  timeoutSeconds: %d
                  clientConfig: {url: "https://%s:%d", caBundle: %s}
                  rules: [{apiGroups: ["*"], apiVersions: ["*"], operations: [CREATE, UPDATE], resources: [%s, services]}]
                  matchConditions: [{name: chosen, expression: "request.resource.resource == 'services' || (%s)"}]
                """,
                name,
                timeoutSeconds,
                Loopback.HOST,
                server.actualPort(),
                Base64.getEncoder().encodeToString(Io.read(certificate).getBytes(UTF_8)),
                kind.plural(),
                condition);
        // The server follows a new configuration a moment late.
        Eventually.await("the webhook").until(() -> {
            api.send(
                    "POST",
                    SERVICE.collection("default") + "?dryRun=All",
                    Api.JSON,
                    "{\"metadata\":{\"name\":\"probe\"}}");
            return probed;
        });
    }

    public int calls() {
        return calls.get();
    }

    /** The writes that wait for an answer now. */
    public int waiting() {
        return held.size();
    }

    @Override
    public void close() {
        api.delete(CONFIGURATION, name);
        held.forEach(Runnable::run);
        server.close();
    }

    private void review(JsonNode request, Behaviour behaviour, HttpServerResponse response) {
        Consumer<ObjectNode> answer = verdict -> response.putHeader("Content-Type", Api.JSON)
                .end(Json.tree(Map.of(
                                "apiVersion",
                                "admission.k8s.io/v1",
                                "kind",
                                "AdmissionReview",
                                "response",
                                verdict.set("uid", request.path("uid"))))
                        .toString());
        if (request.at("/resource/resource").asText().equals(SERVICE.plural())) {
            probed = true;
            answer.accept(allowed());
            return;
        }
        calls.incrementAndGet();
        behaviour.apply(request).ifPresentOrElse(answer, () -> {
            Runnable release = () -> answer.accept(allowed());
            held.add(release);
            response.closeHandler(givenUp -> held.remove(release));
        });
    }

    private static ObjectNode allowed() {
        return (ObjectNode) Json.yaml("allowed: true");
    }
}
