package org.kubeflow.profiles.controller;

import jakarta.inject.Singleton;
import java.util.ArrayList;
import java.util.Collection;
import java.util.List;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.TimeUnit;
import java.util.stream.Stream;
import org.kubeflow.profiles.api.Kinds;
import org.kubeflow.profiles.api.ResourceKind;
import org.kubeflow.profiles.apply.Caches;
import org.kubeflow.profiles.classes.ClassCatalog;
import org.kubeflow.profiles.platform.Discovery;
import org.kubeflow.profiles.preflight.Gap;
import org.kubeflow.profiles.preflight.Intent;
import org.kubeflow.profiles.preflight.OperatorNeeds;
import org.kubeflow.profiles.preflight.Preflight;

/** Starts an informer when it is needed and allowed, and stops it when it is neither. */
@Singleton
public class Watches {
    /** A pass that has just asked for a kind has yet to record that it needs it. */
    private static final long GRACE = TimeUnit.SECONDS.toNanos(10);

    private final Caches caches;
    private final ClassCatalog catalog;
    private final Discovery discovery;
    private final Preflight preflight;
    private final Map<String, Long> lastAskedFor = new ConcurrentHashMap<>();
    private volatile boolean enabled;

    public Watches(Caches caches, ClassCatalog catalog, Discovery discovery, Preflight preflight) {
        this.caches = caches;
        this.catalog = catalog;
        this.discovery = discovery;
        this.preflight = preflight;
    }

    /** Commands never call this, and so read from the server. */
    public void enable() {
        enabled = true;
    }

    public List<ResourceKind> always() {
        return OperatorNeeds.alwaysWatched(
                discovery.authorizationPolicy().orElse(null), discovery.serves(Kinds.PROFILE_CLASS));
    }

    public List<ResourceKind> running() {
        return Stream.concat(
                        caches.kinds().stream(), Stream.of(Kinds.PROFILE_CLASS).filter(this::isRunning))
                .toList();
    }

    /** Has these kinds watched, as far as the rights go, and returns the rights that are missing. */
    public List<Gap> ensure(Collection<ResourceKind> kinds) {
        List<Gap> gaps = new ArrayList<>();
        List<ResourceKind> allowed = new ArrayList<>();
        for (ResourceKind kind : kinds) {
            lastAskedFor.put(kind.id(), System.nanoTime());
            if (!isRunning(kind)) {
                List<Gap> missing = gapsFor(kind);
                gaps.addAll(missing);
                if (enabled && missing.isEmpty()) {
                    allowed.add(kind);
                }
            }
        }
        if (allowed.removeIf(Kinds.PROFILE_CLASS::is)) {
            catalog.start();
        }
        if (!allowed.isEmpty()) {
            caches.start(allowed);
        }
        return gaps;
    }

    public List<Gap> gapsFor(ResourceKind kind) {
        return preflight.missing(List.of(Intent.toWatch(kind)));
    }

    /** A refused watch reconnects for ever, and its cache would pass for fresh. Says whether any was stopped. */
    public boolean stopUnusable() {
        List<ResourceKind> unusable = running().stream()
                .filter(kind -> !discovery.serves(kind) || !gapsFor(kind).isEmpty())
                .toList();
        unusable.forEach(this::stop);
        return !unusable.isEmpty();
    }

    public void stopUnneeded(Collection<ResourceKind> needed) {
        List<ResourceKind> always = always();
        running().stream()
                .filter(kind -> Stream.concat(always.stream(), needed.stream()).noneMatch(kind::is))
                .filter(kind -> System.nanoTime() - lastAskedFor.getOrDefault(kind.id(), System.nanoTime()) > GRACE)
                .forEach(this::stop);
    }

    private boolean isRunning(ResourceKind kind) {
        return kind.is(Kinds.PROFILE_CLASS) ? catalog.isLoaded() : caches.isRunning(kind);
    }

    private void stop(ResourceKind kind) {
        if (kind.is(Kinds.PROFILE_CLASS)) {
            catalog.stop();
        } else {
            caches.stop(kind);
        }
    }
}
