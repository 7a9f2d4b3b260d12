package org.kubeflow.profiles.harness;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import com.sun.net.httpserver.HttpServer;
import java.io.IOException;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.nio.file.Path;
import java.util.Map;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class OfficialReleasesTest {
    private static final Map<String, String> FILES = Map.of(
            "/sums", "ba7816bf8f01cfea414140de5dae2223b00361a396177a9cb410ff61f20015ad  whole\n",
            "/whole", "abc",
            "/damaged", "ab");

    @Test
    void keepsADownloadOnlyIfItMatchesItsChecksum(@TempDir Path folder) throws IOException {
        var server = HttpServer.create(new InetSocketAddress(InetAddress.getLoopbackAddress(), 0), 0);
        server.createContext("/", exchange -> {
            exchange.sendResponseHeaders(200, 0);
            exchange.getResponseBody()
                    .write(FILES.get(exchange.getRequestURI().getPath()).getBytes(UTF_8));
            exchange.close();
        });
        server.start();
        String url = "http://" + Loopback.HOST + ":" + server.getAddress().getPort();
        try {
            assertThat(OfficialReleases.download(url + "/whole", url + "/sums", folder.resolve("whole")))
                    .hasContent("abc");
            assertThatThrownBy(
                            () -> OfficialReleases.download(url + "/damaged", url + "/sums", folder.resolve("damaged")))
                    .hasMessageContaining("checksum");
            assertThat(folder.resolve("damaged")).doesNotExist();
        } finally {
            server.stop(0);
        }
    }
}
