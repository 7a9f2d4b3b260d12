package org.kubeflow.profiles.platform;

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
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.TimeoutException;
import java.util.stream.Stream;
import org.jboss.logging.Logger;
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

    public Informers(KubernetesClient client) {
        this.client = client;
    }

    /** Returns once the mirror is filled; running the result stops the informer. */
    public Runnable start(ResourceKind kind, String labelSelector, Mirror mirror) {
        var everywhere = resources(kind).inAnyNamespace();
        return start(kind, labelSelector.isEmpty() ? everywhere : everywhere.withLabelSelector(labelSelector), mirror);
    }

    /** The same for a single object, which needs rights on its name only. */
    public Runnable startOne(ResourceKind kind, String namespace, String name, Mirror mirror) {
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

    public void reportStopped(String kind, Throwable cause) {
        LOG.errorf("The informer for %s has stopped: %s", kind, cause.getMessage());
        stopped.add(kind);
    }

    private Runnable start(ResourceKind kind, Informable<GenericKubernetesResource> source, Mirror mirror) {
        SharedIndexInformer<GenericKubernetesResource> informer = source.withLimit((long) ApiServer.PAGE)
                .runnableInformer(0)
                .removeNamespaceIndex()
                .itemStore(new MirrorStore(mirror))
                .exceptionHandler((started, failure) -> started);
        try {
            informer.start().toCompletableFuture().get(SYNC_TIMEOUT_SECONDS, TimeUnit.SECONDS);
        } catch (InterruptedException | ExecutionException | TimeoutException e) {
            informer.stop();
            if (e instanceof InterruptedException) {
                Thread.currentThread().interrupt();
            }
            throw e.getCause() instanceof KubernetesClientException refusal && refusal.getStatus() != null
                    ? new ApiException(
                            "watch " + kind.plural(),
                            refusal.getCode(),
                            String.valueOf(refusal.getStatus().getMessage()))
                    : new ApiException(
                            "watch " + kind.plural(), ApiException.NO_ANSWER, String.valueOf(e.getMessage()));
        }
        running.add(informer);
        informer.stopped().whenComplete((nothing, failure) -> {
            running.remove(informer);
            if (failure != null) {
                reportStopped(kind.kind(), failure);
            }
        });
        return informer::stop;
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
