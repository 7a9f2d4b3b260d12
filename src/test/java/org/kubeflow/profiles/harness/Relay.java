package org.kubeflow.profiles.harness;

import io.vertx.core.Future;
import io.vertx.core.MultiMap;
import io.vertx.core.buffer.Buffer;
import io.vertx.core.http.HttpClient;
import io.vertx.core.http.HttpClientOptions;
import io.vertx.core.http.HttpClientResponse;
import io.vertx.core.http.HttpServerRequest;
import io.vertx.core.http.HttpServerResponse;
import io.vertx.core.http.PoolOptions;
import io.vertx.core.http.RequestOptions;
import io.vertx.core.http.ServerWebSocket;
import io.vertx.core.http.UpgradeRejectedException;
import io.vertx.core.http.WebSocket;
import io.vertx.core.http.WebSocketClient;
import io.vertx.core.http.WebSocketClientOptions;
import io.vertx.core.http.WebSocketConnectOptions;
import io.vertx.core.net.PemTrustOptions;
import io.vertx.core.parsetools.RecordParser;
import java.util.List;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.Consumer;

/** Passes requests and watches on to the API server unchanged, and keeps a handle on each open watch. */
final class Relay implements AutoCloseable {
    private static final int LARGEST_EVENT = 16 << 20;

    /** An open watch, which can be cut off, or ended with a last event. */
    record Watch(Runnable cut, Consumer<String> endWith) {}

    private final HttpClient http;
    private final WebSocketClient webSockets;
    private final Set<Watch> watches = ConcurrentHashMap.newKeySet();

    Relay(Kubeconfig server) {
        var trust = new PemTrustOptions().addCertPath(server.certificate().toString());
        http = Loopback.VERTX.createHttpClient(
                new HttpClientOptions()
                        .setDefaultHost(Loopback.HOST)
                        .setDefaultPort(server.port())
                        .setSsl(true)
                        .setTrustOptions(trust),
                new PoolOptions().setHttp1MaxSize(1024));
        webSockets = Loopback.VERTX.createWebSocketClient(new WebSocketClientOptions()
                .setDefaultHost(Loopback.HOST)
                .setDefaultPort(server.port())
                .setSsl(true)
                .setTrustOptions(trust)
                .setMaxConnections(1024)
                .setMaxFrameSize(LARGEST_EVENT)
                .setMaxMessageSize(LARGEST_EVENT));
    }

    List<Watch> watches() {
        return List.copyOf(watches);
    }

    void pass(Call call, HttpServerRequest request) {
        Future<?> passed;
        if ("websocket".equalsIgnoreCase(request.getHeader("Upgrade"))) {
            passed = passWebSocket(request);
        } else if (call.isWatch()) {
            passed = forward(request).onSuccess(answer -> passStream(answer, request));
        } else {
            passed = forward(request).compose(answer -> answer.body().compose(copyHead(answer, request)::end));
        }
        passed.onFailure(failure -> {
            if (failure instanceof UpgradeRejectedException refusal) {
                new Reply(refusal.getStatus(), String.valueOf(refusal.getBody())).sendTo(request.response());
            } else {
                request.connection().close();
            }
        });
    }

    Future<HttpClientResponse> forward(HttpServerRequest request) {
        var options = new RequestOptions()
                .setMethod(request.method())
                .setURI(request.uri())
                .setHeaders(endToEnd(request.headers()));
        return request.resume()
                .body()
                .compose(body ->
                        http.request(options).compose(sent -> body.length() == 0 ? sent.send() : sent.send(body)));
    }

    private void passStream(HttpClientResponse answer, HttpServerRequest request) {
        HttpServerResponse response = copyHead(answer, request).setChunked(true);
        response.write(Buffer.buffer());
        var watch = new Watch(request.connection()::close, event -> response.end(event + "\n"));
        watches.add(watch);
        response.endHandler(ended -> {
            watches.remove(watch);
            answer.request().reset();
        });
        // Whole lines only, so that a last event never lands inside another.
        RecordParser.newDelimited("\n", answer)
                .exceptionHandler(failure -> watch.cut().run())
                .endHandler(ended -> response.end())
                .handler(line -> {
                    if (!response.ended()) {
                        response.write(line.appendString("\n"));
                    }
                });
    }

    private Future<?> passWebSocket(HttpServerRequest request) {
        var headers = endToEnd(request.headers());
        List.of("Upgrade", "Sec-WebSocket-Key", "Sec-WebSocket-Version", "Sec-WebSocket-Extensions")
                .forEach(headers::remove);
        return webSockets
                .connect(new WebSocketConnectOptions().setURI(request.uri()).setHeaders(headers))
                .compose(server -> {
                    server.pause();
                    return request.toWebSocket()
                            .onSuccess(client -> join(server, client))
                            .onFailure(failure -> server.close());
                });
    }

    private void join(WebSocket server, ServerWebSocket client) {
        if (server.isClosed()) {
            client.close(); // or it would wait for ever on a watch that has ended
            return;
        }
        var watch = new Watch(
                () -> client.close((short) 1011), // the code for a server that failed
                event -> client.writeTextMessage(event).onComplete(sent -> client.close()));
        watches.add(watch);
        client.exceptionHandler(failure -> server.close());
        client.closeHandler(closed -> {
            watches.remove(watch);
            server.close();
        });
        server.exceptionHandler(failure -> watch.cut().run());
        server.textMessageHandler(client::writeTextMessage);
        server.endHandler(ended -> client.close());
        server.resume();
    }

    private static HttpServerResponse copyHead(HttpClientResponse answer, HttpServerRequest request) {
        request.response().headers().setAll(endToEnd(answer.headers()));
        return request.response().setStatusCode(answer.statusCode());
    }

    private static MultiMap endToEnd(MultiMap headers) {
        MultiMap copy = MultiMap.caseInsensitiveMultiMap().addAll(headers);
        List.of("Host", "Connection", "Content-Length", "Transfer-Encoding").forEach(copy::remove);
        return copy;
    }

    @Override
    public void close() {
        http.close();
        webSockets.close();
    }
}
