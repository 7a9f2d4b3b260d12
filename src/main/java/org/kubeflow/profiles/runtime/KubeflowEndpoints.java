package org.kubeflow.profiles.runtime;

import io.micrometer.prometheus.PrometheusMeterRegistry;
import io.vertx.core.Vertx;
import io.vertx.core.http.HttpServerRequest;
import io.vertx.ext.web.Router;
import jakarta.inject.Singleton;
import java.util.Optional;
import java.util.concurrent.CompletionException;
import java.util.function.Consumer;
import org.kubeflow.profiles.config.BadSetting;
import org.kubeflow.profiles.platform.Informers;

/** The probe and metrics addresses of Kubeflow's Deployment, so that it runs this binary unchanged. */
@Singleton
@SuppressWarnings("deprecation") // Quarkus's Prometheus extension still provides this registry
public class KubeflowEndpoints {
    private final Vertx vertx;
    private final Router router;
    private final Supervisor supervisor;
    private final Informers informers;
    private final PrometheusMeterRegistry registry;

    /** As Go writes it: {@code :9876} or {@code 127.0.0.1:8080}. */
    public record Address(String host, int port) {}

    KubeflowEndpoints(
            Vertx vertx, Router router, Supervisor supervisor, Informers informers, PrometheusMeterRegistry registry) {
        this.vertx = vertx;
        this.router = router;
        this.supervisor = supervisor;
        this.informers = informers;
        this.registry = registry;
    }

    public void serveProbes(Address address) {
        listen("--health-probe-bind-address", address, request -> {
            switch (request.path()) {
                case "/healthz" ->
                    answer(
                            request,
                            informers.stopped().stream()
                                    .findFirst()
                                    .map(kind -> "The informer for " + kind + " has stopped"));
                case "/readyz" -> answer(request, supervisor.obstacle());
                default -> request.response().setStatusCode(404).end();
            }
        });
    }

    /** Adds {@code /metrics} to the operator's own port. */
    public void serveMetrics() {
        router.get("/metrics").handler(context -> scrape(context.request()));
    }

    public void serveMetrics(Address address) {
        listen("--metrics-bind-address", address, request -> {
            if (request.path().equals("/metrics")) {
                scrape(request);
            } else {
                request.response().setStatusCode(404).end();
            }
        });
    }

    private void scrape(HttpServerRequest request) {
        request.response()
                .putHeader("Content-Type", "text/plain; version=0.0.4; charset=utf-8")
                .end(registry.scrape());
    }

    private static void answer(HttpServerRequest request, Optional<String> fault) {
        request.response().setStatusCode(fault.isEmpty() ? 200 : 503).end(fault.orElse("ok"));
    }

    private void listen(String flag, Address address, Consumer<HttpServerRequest> handler) {
        try {
            vertx.createHttpServer()
                    .requestHandler(handler::accept)
                    .listen(address.port(), address.host())
                    .toCompletionStage()
                    .toCompletableFuture()
                    .join();
        } catch (CompletionException e) {
            throw new BadSetting(
                    flag, "cannot listen on " + address.host() + ":" + address.port() + ": " + e.getMessage());
        }
    }
}
