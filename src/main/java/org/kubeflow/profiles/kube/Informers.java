package org.kubeflow.profiles.kube;

import com.fasterxml.jackson.databind.JsonNode;
import io.fabric8.kubernetes.api.model.GenericKubernetesResource;
import io.fabric8.kubernetes.api.model.GenericKubernetesResourceList;
import io.fabric8.kubernetes.api.model.ListOptionsBuilder;
import io.fabric8.kubernetes.client.KubernetesClient;
import io.fabric8.kubernetes.client.KubernetesClientException;
import io.fabric8.kubernetes.client.Watch;
import io.fabric8.kubernetes.client.Watcher;
import io.fabric8.kubernetes.client.dsl.Informable;
import io.fabric8.kubernetes.client.dsl.MixedOperation;
import io.fabric8.kubernetes.client.dsl.Resource;
import io.fabric8.kubernetes.client.dsl.base.ResourceDefinitionContext;
import io.fabric8.kubernetes.client.informers.SharedIndexInformer;
import jakarta.inject.Singleton;
import java.util.Objects;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.TimeUnit;
import java.util.stream.Stream;
import org.jboss.logging.Logger;
import org.jspecify.annotations.Nullable;
import org.kubeflow.profiles.api.ApiException;
import org.kubeflow.profiles.api.ResourceKind;

/** Starts paged informers that feed a {@link Mirror}, and notices when one of them stops by itself. */
@Singleton
public class Informers {
    private static final Logger LOG = Logger.getLogger(Informers.class);
    private static final long SYNC_TIMEOUT_SECONDS = 120;

    private final KubernetesClient client;
    private final Set<String> stopped = ConcurrentHashMap.newKeySet();
    private final Set<SharedIndexInformer<?>> running = ConcurrentHashMap.newKeySet();

    /** Takes an informer's objects, and keeps as little of them as it likes. */
    public interface Mirror {
        void put(JsonNode object);

        void remove(String namespace, String name);

        /** The keys held, as {@code namespace/name} or {@code name}, so that a relist can tell what has gone. */
        Stream<String> keys();
    }

    /** An informer that has been started. */
    public static final class Handle {
        private final SharedIndexInformer<?> informer;
        private final CompletableFuture<?> filled;

        private Handle(ResourceKind kind, SharedIndexInformer<?> informer) {
            this.informer = informer;
            filled = informer.start()
                    .toCompletableFuture()
                    .copy()
                    .orTimeout(SYNC_TIMEOUT_SECONDS, TimeUnit.SECONDS)
                    .exceptionally(failure -> {
                        informer.stop();
                        throw failureToWatch(kind, failure);
                    });
        }

        /** Fails with an {@link ApiException} when the mirror cannot be filled; the informer is then stopped. */
        public CompletableFuture<?> filled() {
            return filled;
        }

        public void stop() {
            informer.stop();
        }
    }

    public Informers(KubernetesClient client) {
        this.client = client;
    }

    /** Finds the server's answer among the wrappings that an informer's failure to start comes in. */
    public static ApiException failureToWatch(ResourceKind kind, Throwable failure) {
        String request = "watch " + kind.plural();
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

    public Handle start(ResourceKind kind, String labelSelector, Mirror mirror) {
        var everywhere = resources(kind).inAnyNamespace();
        return start(kind, labelSelector.isEmpty() ? everywhere : everywhere.withLabelSelector(labelSelector), mirror);
    }

    /** The same for a single object, which needs permissions on its name only. */
    public Handle startOne(ResourceKind kind, String namespace, String name, Mirror mirror) {
        return start(kind, resources(kind).inNamespace(namespace).withName(name), mirror);
    }

    /** A bare watch, which keeps nothing. */
    public Watch watch(ResourceKind kind, String fromVersion, Watcher<GenericKubernetesResource> watcher) {
        return resources(kind)
                .watch(
                        new ListOptionsBuilder()
                                .withResourceVersion(fromVersion)
                                .withAllowWatchBookmarks(true)
                                .build(),
                        watcher);
    }

    /** Before the client closes, under which an informer that is reconnecting would end with a stack trace. */
    public void stopAll() {
        running.forEach(SharedIndexInformer::stop);
    }

    public Set<String> stopped() {
        return Set.copyOf(stopped);
    }

    /** Notes an informer's end. A failure to start does not count: that is the caller's to report and try again. */
    public void ended(ResourceKind kind, SharedIndexInformer<?> informer, @Nullable Throwable failure) {
        running.remove(informer);
        // Once started, start() only gives that first outcome again.
        if (failure != null && !informer.start().toCompletableFuture().isCompletedExceptionally()) {
            LOG.errorf("The informer for %s has stopped: %s", kind.kind(), failure.getMessage());
            stopped.add(kind.kind());
        }
    }

    private Handle start(ResourceKind kind, Informable<GenericKubernetesResource> source, Mirror mirror) {
        SharedIndexInformer<GenericKubernetesResource> informer = source.withLimit((long) ApiServer.PAGE)
                .runnableInformer(0)
                .removeNamespaceIndex()
                .itemStore(new MirrorStore(mirror))
                .exceptionHandler((started, failure) -> started);
        var handle = new Handle(kind, informer);
        running.add(informer);
        informer.stopped().whenComplete((nothing, failure) -> ended(kind, informer, failure));
        return handle;
    }

    private MixedOperation<
                    GenericKubernetesResource, GenericKubernetesResourceList, Resource<GenericKubernetesResource>>
            resources(ResourceKind kind) {
        return client.genericKubernetesResources(new ResourceDefinitionContext.Builder()
                .withGroup(kind.group())
                .withVersion(kind.version())
                .withKind(kind.kind())
                .withPlural(kind.plural())
                .withNamespaced(kind.namespaced())
                .build());
    }
}
