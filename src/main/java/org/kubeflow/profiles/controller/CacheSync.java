package org.kubeflow.profiles.controller;

import jakarta.inject.Singleton;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionException;
import org.jspecify.annotations.Nullable;
import org.kubeflow.profiles.api.ApiException;
import org.kubeflow.profiles.api.Kinds;
import org.kubeflow.profiles.cache.ProfileStore;
import org.kubeflow.profiles.kube.Informers;

/**
 * Lists the Profiles at start-up, and then fills the permanent caches in the background. Meanwhile the Profiles that
 * have changed are planned from live reads, and only the others wait.
 */
@Singleton
public class CacheSync {
    private final Watches watches;
    private final Informers informers;
    private final ProfileStore profiles;
    private final ReconcileQueue queue;
    private volatile @Nullable CompletableFuture<?> outcome;
    private @Nullable CompletableFuture<?> profilesListed;

    CacheSync(Watches watches, Informers informers, ProfileStore profiles, ReconcileQueue queue) {
        this.watches = watches;
        this.informers = informers;
        this.profiles = profiles;
        this.queue = queue;
    }

    /** Begins the fill. Once that is over, a call waits for the caches itself, and throws what keeps one from starting. */
    public void ensure(Runnable whenOver) {
        if (outcome == null) {
            queue.holdBacklog(true);
            CompletableFuture<?> fill = listProfiles()
                    .handle((nothing, failure) -> true)
                    .thenComposeAsync(listed -> watches.start(watches.always()));
            outcome = fill;
            var unused = fill.whenComplete((result, failure) -> {
                queue.holdBacklog(false);
                whenOver.run();
            });
        } else if (isOver()) {
            CompletableFuture<?> fill = watches.start(watches.always());
            await(fill);
            outcome = fill;
        }
    }

    /** @throws ApiException when they cannot be listed; the next call tries again */
    public void awaitProfiles() {
        await(listProfiles());
    }

    private synchronized CompletableFuture<?> listProfiles() {
        if (profilesListed == null || profilesListed.isCompletedExceptionally()) {
            profilesListed = informers.start(Kinds.PROFILE, "", profiles).filled();
        }
        return profilesListed;
    }

    private static void await(CompletableFuture<?> fill) {
        try {
            fill.join();
        } catch (CompletionException e) {
            throw e.getCause() instanceof ApiException cause ? cause : e;
        }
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

    /** Whatever the outcome: a reconciliation then starts the caches that it lacks, and reports a failure as its own. */
    boolean isOver() {
        return outcome != null && outcome.isDone();
    }
}
