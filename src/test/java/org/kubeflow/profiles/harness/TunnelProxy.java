package org.kubeflow.profiles.harness;

import io.vertx.core.http.HttpServer;
import io.vertx.core.net.NetClient;
import java.util.concurrent.atomic.AtomicInteger;

/** An HTTP proxy that answers every CONNECT with a tunnel to one port on loopback. */
public final class TunnelProxy implements AutoCloseable {
    private final NetClient client = Loopback.VERTX.createNetClient();
    private final AtomicInteger tunnels = new AtomicInteger();
    private final HttpServer server;

    public TunnelProxy(int targetPort) {
        server = Io.unchecked(Loopback.VERTX
                .createHttpServer()
                .requestHandler(request -> {
                    tunnels.incrementAndGet();
                    request.pause();
                    client.connect(targetPort, Loopback.HOST)
                            .onSuccess(back -> request.toNetSocket().onSuccess(front -> {
                                front.pipeTo(back);
                                back.pipeTo(front);
                            }));
                })
                .listen(Loopback.freePort(), Loopback.HOST)
                .toCompletionStage()
                .toCompletableFuture()::get);
    }

    public int port() {
        return server.actualPort();
    }

    public int tunnels() {
        return tunnels.get();
    }

    @Override
    public void close() {
        server.close();
        client.close();
    }
}
