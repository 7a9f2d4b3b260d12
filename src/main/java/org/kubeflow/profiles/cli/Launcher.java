package org.kubeflow.profiles.cli;

import io.fabric8.kubernetes.client.KubernetesClientException;
import io.quarkus.arc.Arc;
import io.quarkus.runtime.Quarkus;
import io.quarkus.runtime.QuarkusApplication;
import java.io.PrintWriter;
import java.io.StringWriter;
import java.util.Map;
import java.util.Objects;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.concurrent.atomic.AtomicReference;
import org.eclipse.microprofile.config.ConfigProvider;
import org.jboss.logging.Logger;
import org.kubeflow.profiles.api.Marks;
import org.kubeflow.profiles.apply.Outdated;
import org.kubeflow.profiles.config.BadSetting;
import org.kubeflow.profiles.config.SettingVariables;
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
        return start(properties, () -> {
            // Read first, so that a bad setting is reported as such, and not as a bean that could not be made.
            service(Settings.class);
            SettingVariables.unknownAmong(System.getenv())
                    .forEach(name ->
                            Logger.getLogger(Launcher.class).warnf("%s is not a setting, and is ignored", name));
            return task.run();
        });
    }

    /** The build records it in Quarkus's configuration. */
    static String version() {
        var version = new StringBuilder();
        start(Subcommand.QUIET, () -> {
            version.append(ConfigProvider.getConfig().getValue("quarkus.application.version", String.class));
            return FINE;
        });
        return version.toString();
    }

    private static int start(Map<String, String> properties, Task task) {
        properties.forEach(System::setProperty);
        TASK.set(task);
        var exitCode = new AtomicInteger();
        Quarkus.run(Launcher.class, (code, failure) -> exitCode.set(failure == null ? code : COULD_NOT_RUN));
        return exitCode.get();
    }

    static <T> T service(Class<T> type) {
        return Arc.container().select(type).get();
    }

    /** One line for a failure that is expected, and a stack trace for a fault of ours. */
    static int explain(Exception failure) {
        boolean expected = failure instanceof CannotRun
                || failure instanceof BadSetting
                || failure instanceof ApiException
                || failure instanceof Outdated
                || failure instanceof KubernetesClientException
                || failure instanceof IllegalArgumentException;
        var trace = new StringWriter();
        failure.printStackTrace(new PrintWriter(trace));
        Output.remark(Marks.OPERATOR + ": "
                + (expected ? failure.getMessage() : trace.toString().replace('\t', ' ')));
        return COULD_NOT_RUN;
    }

    @Override
    public int run(String... args) throws InterruptedException {
        try {
            return Objects.requireNonNull(TASK.get()).run();
        } catch (RuntimeException e) {
            return explain(e);
        }
    }
}
