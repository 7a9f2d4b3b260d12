package org.kubeflow.profiles.harness;

import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Locale;

/** The built program. System property e2e.program chooses between jvm, the default, and native. */
public enum Program {
    JVM("target/quarkus-app/quarkus-run.jar", "make build"),
    NATIVE("target/profile-operator-runner", "make native");

    private final String file;
    private final String builtBy;

    Program(String file, String builtBy) {
        this.file = file;
        this.builtBy = builtBy;
    }

    public static Program selected() {
        return valueOf(System.getProperty("e2e.program", "jvm").toUpperCase(Locale.ROOT));
    }

    public Path file() {
        Path path = Path.of(file).toAbsolutePath();
        if (!Files.exists(path)) {
            throw new IllegalStateException(file + " is missing: run " + builtBy);
        }
        return path;
    }

    /** Takes a container's arguments, whose -X options size the native heap and mean nothing to the program. */
    Command command(List<String> arguments) {
        if (this == NATIVE) {
            return Command.of(file(), arguments.toArray(String[]::new));
        }
        Path java = Path.of(System.getProperty("java.home"), "bin", "java");
        return Command.of(java, "-XX:TieredStopAtLevel=1", "-XX:+UseSerialGC", "-jar", file().toString())
                .args(arguments.stream().filter(word -> !word.startsWith("-X")).toArray(String[]::new));
    }
}
