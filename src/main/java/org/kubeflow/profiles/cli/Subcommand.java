package org.kubeflow.profiles.cli;

import java.util.HashMap;
import java.util.Map;
import java.util.Objects;
import java.util.concurrent.Callable;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Option;
import picocli.CommandLine.ParentCommand;

/** What all commands share: they read the operator's settings, open no port, and keep logs off standard output. */
@Command(sortOptions = false, usageHelpWidth = 110, abbreviateSynopsis = true, footerHeading = "%nExamples:%n")
abstract class Subcommand implements Callable<Integer> {
    static final Map<String, String> QUIET = Map.of(
            "quarkus.http.host-enabled", "false",
            "quarkus.log.console.stderr", "true",
            "quarkus.log.level", "WARN");

    @ParentCommand
    OperatorCommand operator = new OperatorCommand();

    @Option(
            names = {"-o", "--output"},
            paramLabel = "FORMAT",
            description = "table, json or yaml.")
    @Nullable
    Format output;

    @Option(
            names = {"-h", "--help"},
            usageHelp = true,
            description = "Shows this help.")
    boolean help;

    Format format(Format fallback) {
        if (output == Format.RBAC) {
            throw new CannotRun("Only preflight has -o rbac; choose table, json or yaml");
        }
        return Objects.requireNonNullElse(output, fallback);
    }

    /** Runs a task that needs no cluster. */
    int launch(Launcher.Task task) {
        return launch(Map.of(), task);
    }

    int launch(Map<String, String> more, Launcher.Task task) {
        // What stands before the command's name counts too, --kubeconfig above all.
        Map<String, String> properties = new HashMap<>(operator.kubeflow.asProperties());
        properties.putAll(QUIET);
        properties.putAll(more);
        return Launcher.launch(properties, task);
    }
}
