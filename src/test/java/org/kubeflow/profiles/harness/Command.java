package org.kubeflow.profiles.harness;

import static org.junit.jupiter.api.Assumptions.assumeTrue;

import java.nio.file.Files;
import java.nio.file.Path;
import java.util.HashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.concurrent.TimeUnit;
import java.util.stream.Stream;

/** A command line with its whole environment: nothing is inherited, so it cannot find the user's own cluster. */
public record Command(List<String> words, Map<String, String> environment, String input) {
    private static final int LIMIT_MINUTES = 10;

    public static Command of(Object program, String... arguments) {
        return new Command(List.of(program.toString()), Map.of("PATH", System.getenv("PATH")), "").args(arguments);
    }

    /** A program on PATH. Without it the test is skipped, except in CI. */
    public static Command orSkip(String program, String... arguments) {
        assumeTrue(Conda.isOnPath(program) || System.getenv("CI") != null, program + " is not on PATH");
        return of(program, arguments);
    }

    public Command args(String... more) {
        return new Command(Stream.concat(words.stream(), Stream.of(more)).toList(), environment, input);
    }

    public Command env(String name, String value) {
        return env(Map.of(name, value));
    }

    public Command env(Map<String, String> more) {
        var merged = new HashMap<>(environment);
        merged.putAll(more);
        return new Command(words, merged, input);
    }

    /** Sets the variable of a setting such as namespace.template. */
    public Command set(String setting, String value) {
        return env(variableOf(setting), value);
    }

    static String variableOf(String setting) {
        return "PROFILE_OPERATOR_" + setting.toUpperCase(Locale.ROOT).replaceAll("[.-]", "_");
    }

    public Command stdin(String text) {
        return new Command(words, environment, text);
    }

    public Command as(Kubeconfig identity) {
        return env("KUBECONFIG", identity.file().toString());
    }

    /** Runs to the end, with these further arguments. */
    public Result run(String... arguments) {
        Path streams = Io.unchecked(() -> Files.createTempDirectory("command"));
        try {
            Path out = streams.resolve("out");
            Path err = streams.resolve("err");
            Process process = Io.unchecked(args(arguments)
                    .processBuilder()
                    .redirectInput(Io.write(streams.resolve("in"), input).toFile())
                    .redirectOutput(out.toFile())
                    .redirectError(err.toFile())::start);
            if (!Io.unchecked(() -> process.waitFor(LIMIT_MINUTES, TimeUnit.MINUTES))) {
                process.destroyForcibly();
                throw new IllegalStateException(args(arguments).words + " did not end:\n" + Io.read(err));
            }
            return new Result(process.exitValue(), Io.read(out), Io.read(err));
        } finally {
            Io.deleteTree(streams);
        }
    }

    ProcessBuilder processBuilder() {
        var builder = new ProcessBuilder(words);
        builder.environment().clear();
        builder.environment().putAll(environment);
        return builder;
    }
}
