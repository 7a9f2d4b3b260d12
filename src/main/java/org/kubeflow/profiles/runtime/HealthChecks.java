package org.kubeflow.profiles.runtime;

import jakarta.enterprise.inject.Produces;
import jakarta.inject.Singleton;
import java.util.Optional;
import org.eclipse.microprofile.health.HealthCheck;
import org.eclipse.microprofile.health.HealthCheckResponse;
import org.eclipse.microprofile.health.Liveness;
import org.eclipse.microprofile.health.Readiness;
import org.kubeflow.profiles.api.Marks;
import org.kubeflow.profiles.controller.StandingCheck;
import org.kubeflow.profiles.platform.Informers;
import org.kubeflow.profiles.preflight.Gap;

/** The probes. Only a stopped informer calls for a restart; all else that is wrong mends without one. */
public final class HealthChecks {
    @Produces
    @Singleton
    @Readiness
    HealthCheck ready(Supervisor supervisor, StandingCheck standing, OtherControllers others) {
        return () -> {
            Optional<String> obstacle = supervisor.obstacle();
            var response = HealthCheckResponse.named(Marks.OPERATOR).status(obstacle.isEmpty());
            obstacle.ifPresent(reason -> response.withData("reason", reason));
            others.other().ifPresent(other -> response.withData("standingBy", other));
            if (!standing.gaps().isEmpty()) {
                response.withData("missingPermissions", Gap.describe(standing.gaps()));
            }
            return response.build();
        };
    }

    @Produces
    @Singleton
    @Liveness
    HealthCheck live(Informers informers) {
        return () -> {
            var response = HealthCheckResponse.named("informers")
                    .status(informers.stopped().isEmpty());
            informers.stopped().forEach(kind -> response.withData(kind, "stopped"));
            return response.build();
        };
    }
}
