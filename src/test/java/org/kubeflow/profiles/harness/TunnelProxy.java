package org.kubeflow.profiles.harness;

import io.vertx.core.http.HttpServer;
import io.vertx.core.http.HttpServerOptions;
import io.vertx.core.net.NetClient;
import io.vertx.core.net.PemKeyCertOptions;
import java.util.concurrent.atomic.AtomicInteger;

/** An HTTP proxy that answers every CONNECT with a tunnel to the API server. */
public final class TunnelProxy implements AutoCloseable {
    private final NetClient client = Loopback.VERTX.createNetClient();
    private final AtomicInteger tunnels = new AtomicInteger();
    private final HttpServer server;

    public TunnelProxy(Cluster cluster, boolean overTls) {
        int targetPort = cluster.admin().port();
        var keys = new PemKeyCertOptions()
                .setCertPath(cluster.admin().certificate().toString())
                .setKeyPath(cluster.controlPlane().servingKey().toString());
        server = Io.unchecked(Loopback.VERTX
                .createHttpServer(new HttpServerOptions().setSsl(overTls).setKeyCertOptions(keys))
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
