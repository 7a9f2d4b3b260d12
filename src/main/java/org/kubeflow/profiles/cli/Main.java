package org.kubeflow.profiles.cli;

import io.quarkus.runtime.annotations.QuarkusMain;
import picocli.CommandLine;

/** Parses the command line before Quarkus starts, since a command decides how it starts. */
@QuarkusMain
public final class Main {
    private Main() {}

    public static void main(String... args) {
        System.exit(new CommandLine(new OperatorCommand())
                // Kubeflow's flags are long names behind a single dash, and Go lets the last of two win.
                .setPosixClusteredShortOptionsAllowed(false)
                .setOverwrittenOptionsAllowed(true)
                .setExpandAtFiles(false)
                .execute(args));
    }
}
