package org.kubeflow.profiles.kube;

import io.fabric8.kubernetes.api.model.GenericKubernetesResource;
import io.fabric8.kubernetes.api.model.ListOptionsBuilder;
import io.fabric8.kubernetes.client.KubernetesClient;
import io.fabric8.kubernetes.client.KubernetesClientException;
import io.fabric8.kubernetes.client.Watch;
import io.fabric8.kubernetes.client.Watcher;
import io.fabric8.kubernetes.client.dsl.base.ResourceDefinitionContext;
import io.fabric8.kubernetes.client.informers.SharedIndexInformer;
import jakarta.inject.Singleton;
import java.util.Objects;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import org.jboss.logging.Logger;
import org.jspecify.annotations.Nullable;
import org.kubeflow.profiles.api.ApiException;
import org.kubeflow.profiles.api.ResourceKind;

/** Starts informers, and notices when the SDK's informer has stopped. */
@Singleton
public class Informers {
    private static final Logger LOG = Logger.getLogger(Informers.class);

    private final KubernetesClient client;
    private final ApiServer server;

    private final Set<String> stopped = ConcurrentHashMap.newKeySet();
    private final Set<Informer> running = ConcurrentHashMap.newKeySet();

    public Informers(KubernetesClient client, ApiServer server) {
        this.client = client;
        this.server = server;
    }

    /** Finds the server's answer among the wrappings that an informer's failure to start comes in. */
    public static ApiException failureToWatch(ResourceKind kind, Throwable failure) {
        String request = "watch " + kind.plural();
        if (failure instanceof ApiException refusedList) {
            return new ApiException(request, refusedList.code(), String.valueOf(refusedList.getMessage()));
        }
        if (failure instanceof KubernetesClientException refusal && refusal.getStatus() != null) {
            return new ApiException(
                    request,
                    refusal.getCode(),
                    String.valueOf(refusal.getStatus().getMessage()));
        }
        return failure.getCause() != null
                ? failureToWatch(kind, failure.getCause())
                : new ApiException(
                        request, ApiException.NO_ANSWER, Objects.requireNonNullElse(failure.getMessage(), "timed out"));
    }

    public Informer start(ResourceKind kind, String labelSelector, Informer.Mirror mirror) {
        return start(new Informer.Source(kind, "", labelSelector, ""), mirror);
    }

    /** The same for a single object, which needs permissions on its name only. */
    public Informer startOne(ResourceKind kind, String namespace, String name, Informer.Mirror mirror) {
        return start(new Informer.Source(kind, namespace, "", "metadata.name=" + name), mirror);
    }

    /** A bare watch, which keeps nothing. */
    public Watch watch(ResourceKind kind, String fromVersion, Watcher<GenericKubernetesResource> watcher) {
        return watch(new Informer.Source(kind, "", "", ""), fromVersion, watcher);
    }

    /** Moves every watch to a new connection, from the version that it has reached. */
    public void renewWatches() {
        running.forEach(Informer::renewWatch);
    }

    public void listAgain() {
        running.forEach(Informer::listAgain);
    }

    public void stopAll() {
        running.forEach(Informer::stop);
    }

    public Set<String> stopped() {
        return Set.copyOf(stopped);
    }

    /** Notes the end of the SDK's informer. A failure to start does not count: that is the caller's to report and try again. */
    public void ended(ResourceKind kind, SharedIndexInformer<?> informer, @Nullable Throwable failure) {
        // Once started, start() only gives that first outcome again.
        if (failure != null && !informer.start().toCompletableFuture().isCompletedExceptionally()) {
            LOG.errorf("The informer for %s has stopped: %s", kind.kind(), failure.getMessage());
            stopped.add(kind.kind());
        }
    }

    boolean runs(Informer informer) {
        return running.contains(informer);
    }

    void forget(Informer informer) {
        running.remove(informer);
    }

    Watch watch(Informer.Source source, String fromVersion, Watcher<GenericKubernetesResource> watcher) {
        ResourceKind kind = source.kind();
        var resources = client.genericKubernetesResources(new ResourceDefinitionContext.Builder()
                .withGroup(kind.group())
                .withVersion(kind.version())
                .withKind(kind.kind())
                .withPlural(kind.plural())
                .withNamespaced(kind.namespaced())
                .build());
        var options = new ListOptionsBuilder().withResourceVersion(fromVersion).withAllowWatchBookmarks(true);
        if (!source.labelSelector().isEmpty()) {
            options.withLabelSelector(source.labelSelector());
        }
        if (!source.fieldSelector().isEmpty()) {
            options.withFieldSelector(source.fieldSelector());
        }
        return source.namespace().isEmpty()
                ? resources.inAnyNamespace().watch(options.build(), watcher)
                : resources.inNamespace(source.namespace()).watch(options.build(), watcher);
    }

    private Informer start(Informer.Source source, Informer.Mirror mirror) {

        var informer = new Informer(this, server, source, mirror);
        running.add(informer);
        informer.listAgain();
        return informer;
    }
}
