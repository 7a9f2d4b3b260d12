package org.kubeflow.profiles.harness;

import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Optional;

/** Other projects' real CRDs and samples, which are not kept here: variable UPSTREAM_DATA names their folder. */
public final class Upstream {
    private Upstream() {}

    /** Empty when the variable is not set. When it is, a missing file is an error, so that CI skips nothing. */
    public static Optional<Path> file(String name) {
        String folder = System.getenv().getOrDefault("UPSTREAM_DATA", "");
        if (folder.isEmpty()) {
            return Optional.empty();
        }
        Path file = Path.of(folder, name).toAbsolutePath();
        if (!Files.exists(file)) {
            throw new IllegalStateException("UPSTREAM_DATA has no " + name);
        }
        return Optional.of(file);
    }
}
