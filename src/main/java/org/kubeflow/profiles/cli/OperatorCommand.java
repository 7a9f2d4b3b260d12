package org.kubeflow.profiles.cli;

import java.util.HashMap;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.Callable;
import org.kubeflow.profiles.api.Marks;
import org.kubeflow.profiles.platform.Transport;
import org.kubeflow.profiles.runtime.OperatorProcess;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;

@Command(
        name = Marks.OPERATOR,
        mixinStandardHelpOptions = true,
        description = "Gives each person or team a namespace from one Profile. With no command, runs the operator.")
final class OperatorCommand implements Callable<Integer> {
    @Mixin
    KubeflowFlags kubeflow = new KubeflowFlags();

    @Override
    public Integer call() {
        Map<String, String> properties = new HashMap<>(kubeflow.asProperties());
        // Quarkus needs these two before our settings can be checked. A bad value is refused then, in one line.
        setting("max-requests-in-flight")
                .filter(bound -> bound.matches("[1-9]\\d{0,2}"))
                .ifPresent(bound -> properties.put(Transport.BOUND, bound));
        setting("log.format")
                .ifPresent(format -> properties.put(
                        "quarkus.log.console.json.enabled", String.valueOf(format.equalsIgnoreCase("json"))));
        return Launcher.launch(properties, () -> {
            kubeflow.serveEndpoints();
            Launcher.service(OperatorProcess.class).run();
            return Launcher.FINE;
        });
    }

    private static Optional<String> setting(String name) {
        return beforeStart(Marks.OPERATOR + "." + name);
    }

    /** A configuration value as Quarkus will find it, from a system property or a variable. */
    static Optional<String> beforeStart(String property) {
        return Optional.ofNullable(System.getProperty(
                        property,
                        System.getenv(property.toUpperCase(Locale.ROOT).replaceAll("[.-]", "_"))))
                .map(String::strip);
    }
}
