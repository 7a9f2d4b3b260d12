package org.kubeflow.profiles.cli;

import io.fabric8.kubernetes.client.KubernetesClientException;
import io.quarkus.arc.Arc;
import io.quarkus.runtime.Quarkus;
import io.quarkus.runtime.QuarkusApplication;
import java.util.Map;
import java.util.Objects;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.concurrent.atomic.AtomicReference;
import org.kubeflow.profiles.api.Marks;
import org.kubeflow.profiles.apply.Outdated;
import org.kubeflow.profiles.config.BadSetting;
import org.kubeflow.profiles.config.Settings;
import org.kubeflow.profiles.platform.ApiException;

/** Starts Quarkus around one task, which takes its services from CDI. */
public final class Launcher implements QuarkusApplication {
    static final int FINE = 0;
    static final int FINDINGS = 1;
    static final int COULD_NOT_RUN = 2;

    private static final AtomicReference<Task> TASK = new AtomicReference<>(() -> FINE);

    /** Returns the exit code. */
    interface Task {
        int run() throws InterruptedException;
    }

    /** @param properties win over the environment */
    static int launch(Map<String, String> properties, Task task) {
        properties.forEach(System::setProperty);
        TASK.set(task);
        var exitCode = new AtomicInteger();
        Quarkus.run(Launcher.class, (code, failure) -> exitCode.set(failure == null ? code : COULD_NOT_RUN));
        return exitCode.get();
    }

    static <T> T service(Class<T> type) {
        return Arc.container().select(type).get();
    }

    @Override
    public int run(String... args) throws InterruptedException {
        try {
            // Read first, so that a bad setting is reported as such, and not as a bean that could not be made.
            service(Settings.class);
            return Objects.requireNonNull(TASK.get()).run();
        } catch (BadSetting | ApiException | Outdated | KubernetesClientException | IllegalArgumentException e) {
            System.err.println(Marks.OPERATOR + ": " + e.getMessage());
            return COULD_NOT_RUN;
        }
    }
}
