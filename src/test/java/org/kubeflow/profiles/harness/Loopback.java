package org.kubeflow.profiles.harness;

import io.vertx.core.Vertx;
import io.vertx.core.VertxOptions;
import io.vertx.core.file.FileSystemOptions;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;

/** The only network that the harness uses. */
public final class Loopback {
    public static final String HOST = "127.0.0.1";

    /** Shared by all clients and proxies; its threads are daemons, so that a main method can simply return. */
    static final Vertx VERTX = Vertx.vertx(new VertxOptions()
            .setUseDaemonThread(true)
            .setFileSystemOptions(new FileSystemOptions().setClassPathResolvingEnabled(false)));

    private static final Set<Integer> GIVEN = ConcurrentHashMap.newKeySet();

    private Loopback() {}

    /** Never gives a port twice, since its first taker may not be listening yet, or be restarting. */
    public static int freePort() {
        return Io.unchecked(() -> {
            while (true) {
                try (var socket = new ServerSocket(0, 1, InetAddress.getLoopbackAddress())) {
                    if (GIVEN.add(socket.getLocalPort())) {
                        return socket.getLocalPort();
                    }
                }
            }
        });
    }
}
