package org.kubeflow.profiles.harness;

import io.vertx.core.Vertx;
import io.vertx.core.VertxOptions;
import io.vertx.core.file.FileSystemOptions;
import io.vertx.core.http.HttpServer;
import io.vertx.core.http.HttpServerRequest;
import java.net.BindException;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.ThreadLocalRandom;
import java.util.function.BiConsumer;

/** The only network that the harness uses. */
public final class Loopback {
    public static final String HOST = "127.0.0.1";

    /** Shared by all clients and proxies; its threads are daemons, so that a main method can simply return. */
    static final Vertx VERTX = Vertx.vertx(new VertxOptions()
            .setUseDaemonThread(true)
            .setFileSystemOptions(new FileSystemOptions().setClassPathResolvingEnabled(false)));

    private static final Set<Integer> GIVEN = ConcurrentHashMap.newKeySet();

    private static final int PORTS = 4000;
    /** Below those of outgoing connections, and apart for each JVM that runs tests. */
    private static final int FIRST_PORT = 12_000 + PORTS * (Integer.getInteger("e2e.fork", 0) % 5);

    private Loopback() {}

    /** Serves plain HTTP until the cluster is closed, and gives the URL. The handler may block. */
    public static String serve(Cluster cluster, BiConsumer<HttpServerRequest, String> handler) {
        HttpServer server = Io.unchecked(VERTX.createHttpServer()
                .requestHandler(request -> request.body()
                        .onSuccess(body -> VERTX.executeBlocking(
                                        () -> {
                                            handler.accept(request, body.toString());
                                            return null;
                                        },
                                        false)
                                .onFailure(failure ->
                                        request.response().setStatusCode(500).end(failure.toString()))))
                .listen(freePort(), HOST)
                .toCompletionStage()
                .toCompletableFuture()::get);
        cluster.workspace().own(() -> (AutoCloseable) server::close);
        return "http://" + HOST + ":" + server.actualPort();
    }

    /** Never gives a port twice, since its first taker may not be listening yet, or be restarting. */
    public static int freePort() {
        return Io.unchecked(() -> {
            while (true) {
                int port = FIRST_PORT + ThreadLocalRandom.current().nextInt(PORTS);
                if (GIVEN.add(port)) {
                    try (var socket = new ServerSocket(port, 1, InetAddress.getLoopbackAddress())) {
                        return port;
                    } catch (BindException taken) { // Try another.
                    }
                }
            }
        });
    }
}
