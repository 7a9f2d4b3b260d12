package org.kubeflow.profiles.harness;

import java.io.File;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Optional;
import java.util.stream.Stream;

/** Finds the control plane's programs, and installs them in the user's cache folder when they are missing. */
public final class ControlPlanePrograms {
    static final String KUBERNETES_VERSION = "1.34.3";
    static final List<String> KUBERNETES = List.of("kube-apiserver", "kube-controller-manager", "kubectl");

    private static final String VARIABLE = "CONTROL_PLANE_BIN";
    private static final String ADVICE = "Put etcd, " + String.join(", ", KUBERNETES) + " (Kubernetes "
            + KUBERNETES_VERSION + ") in one folder and name it in " + VARIABLE
            + ", or install micromamba, mamba or conda.";

    private ControlPlanePrograms() {}

    public static Path path(String program) {
        return folder().resolve(program);
    }

    private static synchronized Path folder() {
        String named = System.getenv().getOrDefault(VARIABLE, "");
        if (!named.isEmpty()) {
            if (!isComplete(Path.of(named))) {
                throw new IllegalStateException(named + " lacks a program. " + ADVICE);
            }
            return Path.of(named).toAbsolutePath();
        }
        Path conda = cache().resolve("conda");
        Path releases = cache().resolve("releases");
        return Stream.of(conda.resolve("bin"), releases)
                .filter(ControlPlanePrograms::isComplete)
                .findFirst()
                .or(() -> installWithConda(conda))
                .orElseGet(() -> download(releases));
    }

    private static Optional<Path> installWithConda(Path prefix) {
        for (String tool : List.of("micromamba", "mamba", "conda")) {
            if (!isOnPath(tool)) {
                continue;
            }
            System.err.println("Installing the control plane with " + tool + " in " + prefix);
            Io.deleteTree(prefix);
            Result result = Command.of(tool, "create", "-y", "-p", prefix.toString(), "-c", "conda-forge")
                    .env(System.getenv())
                    .run("kubernetes-server=" + KUBERNETES_VERSION, "kubernetes-client=" + KUBERNETES_VERSION, "etcd");
            if (result.exitCode() == 0) {
                return Optional.of(prefix.resolve("bin"));
            }
            System.err.println(tool + " failed:\n" + result.err());
            Io.deleteTree(prefix);
        }
        return Optional.empty();
    }

    private static Path download(Path folder) {
        System.err.println("Downloading the control plane to " + folder);
        try {
            OfficialReleases.downloadTo(folder);
            return folder;
        } catch (RuntimeException e) {
            throw new IllegalStateException(
                    "Could not download the control plane (" + e.getMessage() + "). " + ADVICE, e);
        }
    }

    private static Path cache() {
        String root = System.getenv().getOrDefault("XDG_CACHE_HOME", System.getProperty("user.home") + "/.cache");
        return Path.of(root, "profile-operator", "kubernetes-" + KUBERNETES_VERSION);
    }

    private static boolean isComplete(Path folder) {
        return Stream.concat(Stream.of("etcd"), KUBERNETES.stream())
                .allMatch(program -> Files.isExecutable(folder.resolve(program)));
    }

    private static boolean isOnPath(String tool) {
        return Stream.of(System.getenv("PATH").split(File.pathSeparator, -1))
                .anyMatch(folder -> Files.isExecutable(Path.of(folder, tool)));
    }
}
