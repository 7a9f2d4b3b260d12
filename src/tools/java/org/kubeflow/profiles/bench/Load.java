package org.kubeflow.profiles.bench;

import java.time.Duration;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.TimeUnit;
import java.util.function.Consumer;
import java.util.stream.IntStream;
import org.kubeflow.profiles.harness.Io;

/** A number of names with one prefix, and the plain client threads that work through them. */
record Load(String prefix, int first, int size) {
    private static final int THREADS = 8;
    private static final int SMALLEST_SLICE = 100;
    private static final int MOST_SLICES = 20;

    Load(String prefix, int size) {
        this(prefix, 0, size);
    }

    List<Load> slices() {
        int step = Math.max(SMALLEST_SLICE, size / MOST_SLICES);
        return IntStream.iterate(0, start -> start < size, start -> start + step)
                .mapToObj(start -> new Load(prefix, first + start, Math.min(step, size - start)))
                .toList();
    }

    /** Does this for every name, and gives the seconds that it took. */
    double forEach(Consumer<String> work) {
        ExecutorService threads = Executors.newFixedThreadPool(THREADS);
        try {
            return seconds(() -> await(CompletableFuture.allOf(IntStream.range(first, first + size)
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
