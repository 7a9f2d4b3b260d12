package org.kubeflow.profiles.harness;

import java.nio.file.Files;
import java.nio.file.LinkOption;
import java.nio.file.Path;
import java.nio.file.StandardCopyOption;
import java.util.Map;

/** A folder laid out as the kubelet mounts a ConfigMap: each file is a link through ..data, swapped at once. */
public record ConfigMapVolume(Path folder) {
    public void write(Map<String, String> files) {
        Io.unchecked(() -> {
            Path revision = Files.createTempDirectory(Io.createFolder(folder), "..revision");
            files.forEach((name, text) -> Io.write(revision.resolve(name), text));
            Path link = Files.createSymbolicLink(folder.resolve("..data_tmp"), revision.getFileName());
            Files.move(link, folder.resolve("..data"), StandardCopyOption.ATOMIC_MOVE);
            for (String name : files.keySet()) {
                if (!Files.exists(folder.resolve(name), LinkOption.NOFOLLOW_LINKS)) {
                    Files.createSymbolicLink(folder.resolve(name), Path.of("..data", name));
                }
            }
            return folder;
        });
    }
}
