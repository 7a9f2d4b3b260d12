package org.kubeflow.profiles.harness;

import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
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
                .or(() -> Conda.install(
                        conda,
                        "kubernetes-server=" + KUBERNETES_VERSION,
                        "kubernetes-client=" + KUBERNETES_VERSION,
                        "etcd"))
                .orElseGet(() -> download(releases));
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
        return Conda.cache().resolve("kubernetes-" + KUBERNETES_VERSION);
    }

    private static boolean isComplete(Path folder) {
        return Stream.concat(Stream.of("etcd"), KUBERNETES.stream())
                .allMatch(program -> Files.isExecutable(folder.resolve(program)));
    }
}
