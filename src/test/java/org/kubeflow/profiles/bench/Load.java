package org.kubeflow.profiles.bench;

import java.time.Duration;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.TimeUnit;
import java.util.function.Consumer;
import java.util.stream.IntStream;
import org.kubeflow.profiles.harness.Io;

/** A number of names with one prefix, and the plain client threads that work through them. */
record Load(String prefix, int size) {
    static final int THREADS = 8;

    /** Does this for every name, and gives the seconds that it took. */
    double forEach(Consumer<String> work) {
        ExecutorService threads = Executors.newFixedThreadPool(THREADS);
        try {
            return seconds(() -> await(CompletableFuture.allOf(IntStream.range(0, size)
                    .mapToObj(i -> CompletableFuture.runAsync(() -> work.accept(prefix + "-" + i), threads))
                    .toArray(CompletableFuture<?>[]::new))));
        } finally {
            threads.shutdownNow();
        }
    }

    boolean has(String name) {
        return name.startsWith(prefix + "-");
    }

    /** Gives up after some ten times what the whole load should take. */
    void await(CompletableFuture<?> done) {
        Duration limit = Duration.ofSeconds(60 + size / 4);
        Io.unchecked(() -> done.get(limit.toSeconds(), TimeUnit.SECONDS));
    }

    static double seconds(Runnable work) {
        long start = System.nanoTime();
        work.run();
        return (System.nanoTime() - start) / 1e9;
    }
}
