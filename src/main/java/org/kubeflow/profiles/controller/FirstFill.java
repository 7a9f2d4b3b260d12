package org.kubeflow.profiles.controller;

import io.fabric8.kubernetes.client.utils.Utils;
import jakarta.inject.Singleton;
import java.util.concurrent.CompletableFuture;
import org.jspecify.annotations.Nullable;

/** Fills the standing caches at start-up, in the background, so that the Profiles can be listed meanwhile. */
@Singleton
public class FirstFill {
    private final Watches watches;
    private volatile @Nullable CompletableFuture<?> outcome;

    FirstFill(Watches watches) {
        this.watches = watches;
    }

    /** Begins the fill. Any later call waits for the caches itself, and throws what keeps one from starting. */
    public void ensure(Runnable whenOver) {
        if (outcome != null) {
            watches.ensure(watches.always());
            outcome = CompletableFuture.completedFuture(null);
            return;
        }
        CompletableFuture<?> begun = CompletableFuture.runAsync(
                () -> watches.ensure(watches.always()),
                task -> Utils.daemonThreadFactory(this).newThread(task).start());
        outcome = begun;
        var unused = begun.whenComplete((result, failure) -> whenOver.run());
    }

    public boolean hasBegun() {
        return outcome != null;
    }

    public boolean hasFailed() {
        return outcome != null && outcome.isCompletedExceptionally();
    }

    public boolean isComplete() {
        return outcome != null && outcome.isDone() && !outcome.isCompletedExceptionally();
    }

    /** Whatever the outcome: a pass starts the caches that it lacks, and reports a failure as its own. */
    void await() {
        if (outcome != null) {
            outcome.handle((result, failure) -> true).join();
        }
    }
}
