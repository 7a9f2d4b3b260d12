package org.kubeflow.profiles.harness;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.fasterxml.jackson.databind.JsonNode;
import java.io.BufferedReader;
import java.io.InputStreamReader;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.UUID;
import java.util.function.Function;
import java.util.stream.Stream;

/** The requests that one user has made since a moment. */
public final class AuditLog {
    private final Path file;
    private final Api api;
    private final String user;
    private final long start;

    AuditLog(Path file, Api api, String user) {
        this.file = file;
        this.api = api;
        this.user = user;
        awaitEarlierRequests();
        this.start = file.toFile().length();
    }

    /** All of them; a watch counts once, when it starts. */
    public List<AuditEvent> requests() {
        awaitEarlierRequests();
        String marker = "\"username\":\"" + user + "\"";
        return readFrom(
                start,
                lines -> lines.filter(line -> line.contains(marker) && isWhole(line))
                        .map(Json::parse)
                        .filter(AuditLog::standsForItsRequest)
                        .map(AuditEvent::of)
                        .filter(event ->
                                event.user().equals(user) && !event.uri().contains("audit-marker="))
                        .toList());
    }

    /** Writes, apart from those of leader election. */
    public List<AuditEvent> writes() {
        return requests().stream()
                .filter(event -> event.isWrite() && !event.isLease())
                .toList();
    }

    public List<AuditEvent> reviews() {
        return requests().stream().filter(AuditEvent::isReview).toList();
    }

    /** The server logs a request just after answering it, so send one more and wait for its line. */
    private void awaitEarlierRequests() {
        long end = file.toFile().length();
        String marker = "audit-marker=" + UUID.randomUUID();
        api.request("GET", "/version?" + marker, Api.JSON, null);
        Eventually.await("the audit log").until(() -> readFrom(end, lines -> lines.anyMatch(l -> l.contains(marker))));
    }

    private <T> T readFrom(long offset, Function<Stream<String>, T> reader) {
        return Io.unchecked(() -> {
            try (var bytes = Files.newInputStream(file)) {
                bytes.skipNBytes(offset);
                return reader.apply(new BufferedReader(new InputStreamReader(bytes, UTF_8)).lines());
            }
        });
    }

    /** The first and the last line may have been read while the server was writing them. */
    private static boolean isWhole(String line) {
        return line.startsWith("{\"kind\":\"Event\"") && line.endsWith("\"}}");
    }

    private static boolean standsForItsRequest(JsonNode event) {
        boolean watch = event.path("verb").asText().equals("watch");
        return event.path("stage").asText().equals(watch ? "ResponseStarted" : "ResponseComplete");
    }
}
