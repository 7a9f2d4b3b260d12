package org.kubeflow.profiles.controller;

import jakarta.inject.Singleton;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionException;
import org.jspecify.annotations.Nullable;
import org.kubeflow.profiles.api.ApiException;

/** Fills the permanent caches at start-up, in the background, so that the Profiles can be listed meanwhile. */
@Singleton
public class CacheSync {
    private final Watches watches;
    private volatile @Nullable CompletableFuture<?> outcome;

    CacheSync(Watches watches) {
        this.watches = watches;
    }

    /** Begins the fill. Any later call waits for the caches itself, and throws what keeps one from starting. */
    public void ensure(Runnable whenOver) {
        CompletableFuture<?> fill = watches.start(watches.always());
        if (outcome == null) {
            outcome = fill;
            var unused = fill.whenComplete((result, failure) -> whenOver.run());
            return;
        }
        try {
            fill.join();
        } catch (CompletionException e) {
            throw e.getCause() instanceof ApiException cause ? cause : e;
        }
        outcome = fill;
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

    /** Whatever the outcome: a reconciliation starts the caches that it lacks, and reports a failure as its own. */
    void await() {
        if (outcome != null) {
            outcome.handle((result, failure) -> true).join();
        }
    }
}
