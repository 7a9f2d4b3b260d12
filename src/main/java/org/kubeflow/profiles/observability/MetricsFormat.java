package org.kubeflow.profiles.observability;

import io.quarkus.vertx.http.runtime.filters.Filters;
import jakarta.enterprise.event.Observes;
import jakarta.inject.Singleton;

/** Always serves Prometheus's text format. Quarkus would give curl OpenMetrics, which promtool cannot read. */
@Singleton
public class MetricsFormat {
    void install(@Observes Filters filters) {
        filters.register(
                context -> {
                    if (context.normalizedPath().equals("/q/metrics")) {
                        context.request().headers().set("Accept", "text/plain");
                    }
                    context.next();
                },
                1);
    }
}
