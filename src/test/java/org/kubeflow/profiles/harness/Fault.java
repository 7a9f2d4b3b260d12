package org.kubeflow.profiles.harness;

import io.vertx.core.http.HttpServerRequest;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.function.Consumer;
import java.util.function.Predicate;

/** One way in which the {@link FaultProxy} mistreats some calls, until it is closed or used up. */
public final class Fault implements AutoCloseable {
    private final Predicate<Call> calls;
    private final Consumer<HttpServerRequest> effect;
    private final AtomicInteger hits = new AtomicInteger();
    private volatile int limit;

    Fault(Predicate<Call> calls, int limit, Consumer<HttpServerRequest> effect) {
        this.calls = calls;
        this.limit = limit;
        this.effect = effect;
    }

    public int hits() {
        return hits.get();
    }

    public void awaitHit() {
        Eventually.await("a call to meet the fault").atMost(Eventually.PATIENCE).until(() -> hits() > 0);
    }

    @Override
    public void close() {
        limit = 0;
    }

    /** Called on the proxy's one event loop. */
    boolean strikes(Call call, HttpServerRequest request) {
        if (hits() >= limit || !calls.test(call)) {
            return false;
        }
        hits.incrementAndGet();
        effect.accept(request);
        return true;
    }
}
