package org.kubeflow.profiles.harness;

import java.io.File;
import java.nio.channels.FileChannel;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardOpenOption;
import java.util.Optional;
import java.util.stream.Stream;

/** Installs the tests' programs from conda-forge, in the user's cache folder. */
public final class Conda {
    private Conda() {}

    /** The real Helm of that version. */
    public static Path helm(String version) {
        return program("helm", "helm-" + version, "kubernetes-helm=" + version);
    }

    /** The server that stands in for AWS. */
    public static Path moto() {
        return program("moto_server", "moto-5.1.22", "moto=5.1.22", "flask", "flask-cors", "python=3.12");
    }

    private static synchronized Path program(String name, String folder, String... packages) {
        Path prefix = cache().resolve(folder);
        return Io.unchecked(() -> {
            // Another JVM of the same test run may be installing it.
            try (var lock = FileChannel.open(
                    Io.createFolder(cache()).resolve(folder + ".lock"),
                    StandardOpenOption.CREATE,
                    StandardOpenOption.WRITE)) {
                lock.lock();
                return Optional.of(prefix.resolve("bin"))
                        .filter(bin -> Files.isExecutable(bin.resolve(name)))
                        .or(() -> install(prefix, packages))
                        .orElseThrow(() -> new IllegalStateException(
                                folder + " could not be installed; install micromamba, mamba or conda"))
                        .resolve(name);
            }
        });
    }

    public static boolean isOnPath(String tool) {
        return Stream.of(System.getenv("PATH").split(File.pathSeparator, -1))
                .anyMatch(folder -> Files.isExecutable(Path.of(folder, tool)));
    }

    static Path cache() {
        return Path.of(
                System.getenv().getOrDefault("XDG_CACHE_HOME", System.getProperty("user.home") + "/.cache"),
                "profile-operator");
    }

    /** @return the folder of the programs; none when no tool could install them */
    static Optional<Path> install(Path prefix, String... packages) {
        for (String tool : Stream.of("micromamba", "mamba", "conda")
                .filter(Conda::isOnPath)
                .toList()) {
            System.err.println("Installing " + String.join(", ", packages) + " with " + tool + " in " + prefix);
            Io.deleteTree(prefix);
            Result result = Command.of(tool, "create", "-y", "-p", prefix.toString(), "-c", "conda-forge")
                    .env(System.getenv())
                    .run(packages);
            if (result.exitCode() == 0) {
                return Optional.of(prefix.resolve("bin"));
            }
            System.err.println(tool + " failed:\n" + result.err());
            Io.deleteTree(prefix);
        }
        return Optional.empty();
    }
}
