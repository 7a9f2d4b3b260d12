package org.kubeflow.profiles.harness;

import java.io.OutputStream;
import java.net.URI;
import java.net.http.HttpClient;
import java.net.http.HttpRequest;
import java.net.http.HttpResponse;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.PosixFilePermissions;
import java.security.DigestInputStream;
import java.security.MessageDigest;
import java.time.Duration;
import java.util.HexFormat;

/** Downloads Kubernetes' and etcd's own releases, and checks them against their published SHA-256 sums. */
final class OfficialReleases {
    private static final String ETCD_VERSION = "v3.6.5";

    private OfficialReleases() {}

    static void downloadTo(Path folder) {
        if (!System.getProperty("os.name").equals("Linux")) {
            throw new IllegalStateException("Kubernetes releases its servers for Linux only");
        }
        String architecture = System.getProperty("os.arch").replace("aarch64", "arm64");
        Io.deleteTree(folder);
        Io.createFolder(folder);

        String etcd = "etcd-%s-linux-%s".formatted(ETCD_VERSION, architecture);
        String release = "https://github.com/etcd-io/etcd/releases/download/" + ETCD_VERSION + "/";
        Path archive = download(release + etcd + ".tar.gz", release + "SHA256SUMS", folder.resolve("etcd.tar.gz"));
        Command.of("tar", "-xzf", archive.toString())
                .run("-C", folder.toString(), "--strip-components=1", etcd + "/etcd")
                .orThrow();
        Io.deleteTree(archive);

        for (String program : ControlPlanePrograms.KUBERNETES) {
            String url = "https://dl.k8s.io/release/v%s/bin/linux/%s/%s"
                    .formatted(ControlPlanePrograms.KUBERNETES_VERSION, architecture, program);
            Path file = download(url, url + ".sha256", folder.resolve(program));
            Io.unchecked(() -> Files.setPosixFilePermissions(file, PosixFilePermissions.fromString("rwxr-xr-x")));
        }
    }

    static Path download(String url, String checksumsUrl, Path file) {
        String checksums = get(checksumsUrl, HttpResponse.BodyHandlers.ofString());
        get(url, HttpResponse.BodyHandlers.ofFile(file));
        if (!checksums.contains(sha256(file))) {
            Io.deleteTree(file);
            throw new IllegalStateException(url + " does not match its checksum");
        }
        return file;
    }

    private static <T> T get(String url, HttpResponse.BodyHandler<T> handler) {
        var client = HttpClient.newBuilder()
                .followRedirects(HttpClient.Redirect.NORMAL)
                .connectTimeout(Duration.ofSeconds(20))
                .build();
        var response = Io.unchecked(
                () -> client.send(HttpRequest.newBuilder(URI.create(url)).build(), handler));
        if (response.statusCode() != 200) {
            throw new IllegalStateException(url + " answered " + response.statusCode());
        }
        return response.body();
    }

    private static String sha256(Path file) {
        return Io.unchecked(() -> {
            var digest = MessageDigest.getInstance("SHA-256");
            try (var content = new DigestInputStream(Files.newInputStream(file), digest)) {
                content.transferTo(OutputStream.nullOutputStream());
            }
            return HexFormat.of().formatHex(digest.digest());
        });
    }
}
