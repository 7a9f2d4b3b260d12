package org.kubeflow.profiles.controller;

import jakarta.inject.Singleton;
import java.time.Duration;
import java.time.Instant;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.jboss.logging.Logger;
import org.kubeflow.profiles.api.WellKnown;
import org.kubeflow.profiles.apply.Batch;
import org.kubeflow.profiles.apply.Change;
import org.kubeflow.profiles.apply.NamespaceWriter;
import org.kubeflow.profiles.cache.ResourceReader;
import org.kubeflow.profiles.observability.OperatorMetrics;
import org.kubeflow.profiles.plan.ClusterView;
import org.kubeflow.profiles.plan.LiveResource;
import org.kubeflow.profiles.plan.PendingDeletion;

/** Deletes the namespaces whose deletion delay is over. It goes by the cache, and asks the server only when one is due. */
@Singleton
public class DelayedDeletions {
    private static final Logger LOG = Logger.getLogger(DelayedDeletions.class);
    private static final Duration BETWEEN_TRIES = Duration.ofSeconds(15);

    private final ResourceReader reader;
    private final ClusterViews views;
    private final NamespaceWriter namespaces;
    private final CacheSync cacheSync;
    private final Events events;
    private final OperatorMetrics metrics;
    private final Map<String, Instant> nextTry = new HashMap<>();

    DelayedDeletions(
            ResourceReader reader,
            ClusterViews views,
            NamespaceWriter namespaces,
            CacheSync cacheSync,
            Events events,
            OperatorMetrics metrics) {
        this.reader = reader;
        this.views = views;
        this.namespaces = namespaces;
        this.cacheSync = cacheSync;
        this.events = events;
        this.metrics = metrics;
    }

    public void deleteDue() {
        ClusterView view = views.live();
        List<LiveResource> pending = reader.pendingDeletions().stream()
                .filter(namespace -> PendingDeletion.deadlineOf(namespace).isPresent())
                .toList();
        metrics.pendingDeletions(pending.size());
        nextTry.values().removeIf(view.now()::isAfter);
        Batch.tryEach(pending, namespace -> {
            boolean late = PendingDeletion.deadlineOf(namespace)
                    .filter(deadline -> !deadline.isAfter(view.now()))
                    .isPresent();
            if (late && nextTry.putIfAbsent(namespace.uid(), view.now().plus(BETWEEN_TRIES)) == null) {
                delete(namespace, view);
            }
        });
    }

    private void delete(LiveResource namespace, ClusterView view) {
        cacheSync.awaitProfiles();
        if (PendingDeletion.isDue(namespace, view) && namespaces.deleteUnlessChanged(namespace)) {
            String profile = namespace.label(WellKnown.PROFILE);
            String message = "The deletion delay is over, and namespace " + namespace.name() + " is deleted";
            LOG.infof("Profile %s: %s", profile, message);
            metrics.changed(new Change(Change.Type.DELETED, namespace), false);
            events.raise(
                    profile,
                    namespace.annotation(WellKnown.PROFILE_UID),
                    false,
                    EventReason.NAMESPACE_DELETED.text(),
                    message,
                    "");
        }
    }
}
