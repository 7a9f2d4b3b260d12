package org.kubeflow.profiles.controller;

import jakarta.inject.Singleton;
import java.time.Clock;
import java.time.Duration;
import java.time.Instant;
import java.util.Collection;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.Executor;
import java.util.concurrent.TimeUnit;
import java.util.stream.Stream;
import org.jboss.logging.Logger;
import org.kubeflow.profiles.api.ApiException;
import org.kubeflow.profiles.api.Kinds;
import org.kubeflow.profiles.api.ResourceKind;
import org.kubeflow.profiles.cache.Caches;
import org.kubeflow.profiles.cache.ClassCatalog;
import org.kubeflow.profiles.cache.GroupCatalog;
import org.kubeflow.profiles.kube.Discovery;
import org.kubeflow.profiles.plan.Operation;
import org.kubeflow.profiles.preflight.OperatorPermissions;
import org.kubeflow.profiles.preflight.Preflight;

/** Starts an informer when it is needed and allowed, and stops it when it is neither. */
@Singleton
public class Watches {
    private static final Logger LOG = Logger.getLogger(Watches.class);

    /** A reconciliation that has just asked for a kind has yet to record that it needs it. */
    private static final Duration GRACE = Duration.ofSeconds(10);

    /** Most caches are full by then. For any other, no worker waits, and reads go to the server. */
    private static final Duration PATIENCE = Duration.ofSeconds(1);

    private static final Executor AFTER_A_FAILURE = CompletableFuture.delayedExecutor(5, TimeUnit.SECONDS);

    private final Caches caches;
    private final ClassCatalog catalog;
    private final GroupCatalog groups;
    private final Discovery discovery;
    private final Preflight preflight;
    private final Clock clock;
    private final Map<String, Instant> lastAskedFor = new ConcurrentHashMap<>();
    private final Map<String, Start> starts = new HashMap<>();

    private record Start(CompletableFuture<?> filled, Instant since) {}

    public Watches(
            Caches caches,
            ClassCatalog catalog,
            GroupCatalog groups,
            Discovery discovery,
            Preflight preflight,
            Clock clock) {
        this.groups = groups;
        this.caches = caches;
        this.catalog = catalog;
        this.discovery = discovery;
        this.preflight = preflight;
        this.clock = clock;
    }

    public List<ResourceKind> always() {
        return Stream.concat(
                        OperatorPermissions.alwaysWatched(
                                discovery.authorizationPolicy().orElse(null), discovery.serves(Kinds.PROFILE_CLASS))
                                .stream(),
                        groups.kinds().stream())
                .toList();
    }

    public boolean mayWatch(ResourceKind kind) {
        return preflight.missing(List.of(Operation.toWatch(kind))).isEmpty();
    }

    /** Begins to watch those of the kinds that are allowed. Fails with an {@link ApiException} if one cannot be watched. */
    public CompletableFuture<?> start(Collection<ResourceKind> kinds) {
        return CompletableFuture.allOf(unwatched(kinds).stream()
                .filter(this::mayWatch)
                .map(kind -> start(kind).filled())
                .toArray(CompletableFuture<?>[]::new));
    }

    /** Those of the kinds that no informer runs for. All of them count as needed from now on. */
    List<ResourceKind> unwatched(Collection<ResourceKind> kinds) {
        kinds.forEach(kind -> lastAskedFor.put(kind.id(), clock.instant()));
        return kinds.stream().distinct().filter(kind -> !isRunning(kind)).toList();
    }

    /** @param again called once a cache is full, or a while after it has failed, since changes until then went unseen */
    void startForWorker(ResourceKind kind, Runnable again) {
        Start start = start(kind);
        var unused = start.filled()
                .whenComplete((nothing, failure) ->
                        (failure == null ? (Executor) Runnable::run : AFTER_A_FAILURE).execute(again));
        long patience =
                Duration.between(clock.instant(), start.since().plus(PATIENCE)).toMillis();
        start.filled()
                .handle((nothing, failure) -> true)
                .completeOnTimeout(false, Math.max(0, patience), TimeUnit.MILLISECONDS)
                .join();
    }

    /** A refused watch reconnects for ever, and its cache would pass for fresh. Says whether any was stopped. */
    public boolean stopUnusable() {
        List<ResourceKind> unusable = running()
                .filter(kind -> !discovery.serves(kind) || !mayWatch(kind))
                .toList();
        unusable.forEach(this::stop);
        return !unusable.isEmpty();
    }

    public void stopUnneeded(Collection<ResourceKind> needed) {
        List<ResourceKind> always = always();
        running()
                .filter(kind -> Stream.concat(always.stream(), needed.stream()).noneMatch(kind::is))
                .filter(kind -> clock.instant()
                        .isAfter(lastAskedFor
                                .getOrDefault(kind.id(), Instant.MIN)
                                .plus(GRACE)))
                .forEach(this::stop);
    }

    private synchronized Start start(ResourceKind kind) {
        Start start = starts.get(kind.id());
        if (start == null || (start.filled().isDone() && !isRunning(kind))) {
            boolean failedBefore = start != null && start.filled().isCompletedExceptionally();
            CompletableFuture<?> filled = kind.is(Kinds.PROFILE_CLASS)
                    ? catalog.start()
                    : GroupCatalog.holds(kind) ? groups.start(kind) : caches.start(kind);
            start = new Start(
                    filled.whenComplete((nothing, failure) -> {
                        if (failure != null && !failedBefore) {
                            LOG.warnf(
                                    "Could not %s",
                                    Objects.requireNonNullElse(failure.getCause(), failure)
                                            .getMessage());
                        }
                    }),
                    clock.instant());
            starts.put(kind.id(), start);
        }
        return start;
    }

    private Stream<ResourceKind> running() {
        return Stream.concat(
                caches.kinds().stream(),
                Stream.of(Kinds.PROFILE_CLASS, Kinds.PROFILE_GROUP, Kinds.OPENSHIFT_GROUP)
                        .filter(this::isRunning));
    }

    private boolean isRunning(ResourceKind kind) {
        return kind.is(Kinds.PROFILE_CLASS)
                ? catalog.isLoaded()
                : GroupCatalog.holds(kind) ? groups.isLoaded(kind) : caches.isRunning(kind);
    }

    private void stop(ResourceKind kind) {
        if (kind.is(Kinds.PROFILE_CLASS)) {
            catalog.stop();
        } else if (GroupCatalog.holds(kind)) {
            groups.stop(kind);
        } else {
            caches.stop(kind);
        }
    }
}
