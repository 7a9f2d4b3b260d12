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
    public static synchronized Path helm(String version) {
        Path prefix = cache().resolve("helm-" + version);
        return Io.unchecked(
                () -> { // Another JVM of the same test run may be installing it.
                    try (var lock = FileChannel.open(
                            Io.createFolder(cache()).resolve("helm.lock"),
                            StandardOpenOption.CREATE,
                            StandardOpenOption.WRITE)) {
                        lock.lock();
                        return Optional.of(prefix.resolve("bin"))
                                .filter(folder -> Files.isExecutable(folder.resolve("helm")))
                                .or(() -> install(prefix, "kubernetes-helm=" + version))
                                .orElseThrow(() -> new IllegalStateException("Helm " + version
                                        + " could not be installed; install micromamba, mamba or conda"))
                                .resolve("helm");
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
