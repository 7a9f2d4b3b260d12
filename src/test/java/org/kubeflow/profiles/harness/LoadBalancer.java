package org.kubeflow.profiles.harness;

import io.vertx.core.net.NetClient;
import io.vertx.core.net.NetServer;
import io.vertx.core.net.NetSocket;
import java.util.concurrent.atomic.AtomicInteger;

/** Passes TCP connections on to the API server, and can lose those that are open without closing them. */
public final class LoadBalancer implements AutoCloseable {
    private final NetClient client = Loopback.VERTX.createNetClient();
    private final NetServer server;
    private final AtomicInteger failovers = new AtomicInteger();

    public LoadBalancer(Kubeconfig apiServer) {
        server = Io.unchecked(Loopback.VERTX
                .createNetServer()
                .connectHandler(front -> {
                    int born = failovers.get();
                    front.pause();
                    client.connect(apiServer.port(), Loopback.HOST)
                            .onFailure(failure -> front.close())
                            .onSuccess(back -> {
                                pass(front, back, born);
                                pass(back, front, born);
                                front.resume();
                            });
                })
                .listen(Loopback.freePort(), Loopback.HOST)
                .toCompletionStage()
                .toCompletableFuture()::get);
    }

    public Kubeconfig before(Kubeconfig identity) {
        return new Kubeconfig(server.actualPort(), identity.certificate(), identity.token(), identity.namespace());
    }

    /** Silences every open connection. New ones work. */
    public void failOver() {
        failovers.incrementAndGet();
    }

    @Override
    public void close() {
        server.close();
        client.close();
    }

    private void pass(NetSocket from, NetSocket to, int born) {
        from.handler(bytes -> {
            if (born == failovers.get()) {
                to.write(bytes);
            }
        });
        from.closeHandler(closed -> {
            if (born == failovers.get()) {
                to.close();
            }
        });
    }
}
