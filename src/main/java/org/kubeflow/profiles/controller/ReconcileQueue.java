package org.kubeflow.profiles.controller;

import io.javaoperatorsdk.operator.processing.event.EventHandler;
import io.javaoperatorsdk.operator.processing.event.ResourceID;
import io.javaoperatorsdk.operator.processing.event.source.AbstractEventSource;
import io.javaoperatorsdk.operator.processing.event.source.ResourceAction;
import io.javaoperatorsdk.operator.processing.event.source.controller.ResourceDeleteEvent;
import io.javaoperatorsdk.operator.processing.event.source.controller.ResourceEvent;
import jakarta.inject.Singleton;
import java.time.Duration;
import java.time.Instant;
import java.util.Collection;
import java.util.HashSet;
import java.util.LinkedHashSet;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.stream.Stream;
import org.kubeflow.profiles.cache.ProfileResource;
import org.kubeflow.profiles.cache.ProfileStore;
import org.kubeflow.profiles.config.Settings;
import org.kubeflow.profiles.plan.ProfileSummary;

/**
 * Asks the SDK for reconciliations. Its queue is first in, first out, so work that concerns every Profile waits here and is let
 * in a few at a time. A new Profile, an owner change or a repair then never waits behind 10,000 others.
 */
@Singleton
public class ReconcileQueue extends AbstractEventSource<Void, ProfileResource> {
    /** An expiry this long ago may have passed while no operator ran. */
    private static final Duration RECENTLY = Duration.ofDays(1);

    private final ProfileStore store;
    private final int window;
    private volatile boolean open;
    private volatile boolean backlogHeld;
    private final Set<String> backlog = new LinkedHashSet<>();
    private final Set<String> urgent = new LinkedHashSet<>();
    private final Set<String> newAtStart = new LinkedHashSet<>();
    private final Set<String> admitted = new HashSet<>();
    private final Set<String> drifted = ConcurrentHashMap.newKeySet();

    public ReconcileQueue(ProfileStore store, Settings settings) {
        super(Void.class, "reconcile-queue");
        this.store = store;
        window = Math.max(1, settings.maxRequestsInFlight() * 3 / 4);
    }

    @Override
    public Set<Void> getSecondaryResources(ProfileResource primary) {
        return Set.of();
    }

    /** Called once the SDK's workers run. Profiles that may have access to take away go first, then new ones, and last those that are as they were. */
    public void open(Instant now) {
        open = true;
        store.summaries().filter(profile -> hasJustExpired(profile, now)).forEach(profile -> now(profile.name()));
        store.summaries().filter(profile -> !profile.settled()).forEach(profile -> {
            if (profile.deleting() || !profile.namespaceUid().isEmpty()) {
                now(profile.name());
            } else {
                synchronized (backlog) {
                    newAtStart.add(profile.name());
                }
            }
        });
        everyoneLater();
    }

    /** Says whether a reconciliation was asked for. */
    public boolean now(String profile) {
        ProfileResource resource =
                store.summary(profile).map(ProfileResource::of).orElse(null);
        EventHandler handler = open ? getEventHandler() : null;
        if (resource != null && handler != null) {
            handler.handleEvent(new ResourceEvent(ResourceAction.UPDATED, new ResourceID(profile), resource));
        }
        return resource != null && handler != null;
    }

    /** Has the reconciler called once more for a Profile that is gone, and the SDK forget it. */
    public void removed(ProfileSummary profile) {
        Stream.ofNullable(getEventHandler())
                .forEach(handler -> handler.handleEvent(new ResourceDeleteEvent(
                        ResourceAction.DELETED, new ResourceID(profile.name()), ProfileResource.of(profile), false)));
    }

    /** Somebody else has changed one of the Profile's objects. */
    public void drifted(String profile) {
        if (store.summary(profile).isPresent()) {
            drifted.add(profile);
            now(profile);
        }
    }

    public void later(Collection<String> profiles) {
        synchronized (backlog) {
            backlog.addAll(profiles);
        }
        admit();
    }

    /** For Profiles that may have access to take away. They go before the others, and do not wait for the caches. */
    public void soon(Collection<String> profiles) {
        synchronized (backlog) {
            urgent.addAll(profiles);
        }
        admit();
    }

    public void everyoneLater() {
        later(store.keys().toList());
    }

    /** Without the caches, each Profile in the backlog would cost several lists. */
    void holdBacklog(boolean held) {
        backlogHeld = held;
        admit();
    }

    public int backlogSize() {
        synchronized (backlog) {
            return backlog.size() + newAtStart.size() + (open ? urgent.size() : 0);
        }
    }

    /** Says whether the reconciliation that now begins follows drift. */
    boolean begin(String profile) {
        return drifted.remove(profile);
    }

    void finished(String profile) {
        synchronized (backlog) {
            admitted.remove(profile);
        }
        admit();
    }

    private static boolean hasJustExpired(ProfileSummary profile, Instant now) {
        return profile.expiries().stream()
                .anyMatch(time -> !time.isAfter(now) && time.plus(RECENTLY).isAfter(now));
    }

    private Set<String> nextInLine() {
        if (open && !urgent.isEmpty()) {
            return urgent;
        }
        return newAtStart.isEmpty() && !backlogHeld ? backlog : newAtStart;
    }

    private void admit() {
        while (true) {
            String next;
            synchronized (backlog) {
                // The SDK drops the reconciliation of a Profile that is deleted while it waits.
                admitted.removeIf(profile -> store.summary(profile).isEmpty());
                Set<String> waiting = nextInLine();
                if (waiting.isEmpty() || admitted.size() >= window) {
                    return;
                }
                next = waiting.iterator().next();
                waiting.remove(next);
                backlog.remove(next);
                admitted.add(next);
            }
            if (!now(next)) {
                synchronized (backlog) {
                    admitted.remove(next);
                }
            }
        }
    }
}
