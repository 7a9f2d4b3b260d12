package org.kubeflow.profiles.bench;

import com.fasterxml.jackson.databind.JsonNode;
import io.fabric8.kubernetes.api.model.GenericKubernetesResource;
import io.fabric8.kubernetes.api.model.ListOptionsBuilder;
import io.fabric8.kubernetes.client.Watch;
import io.fabric8.kubernetes.client.Watcher;
import io.fabric8.kubernetes.client.WatcherException;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.function.Predicate;
import org.kubeflow.profiles.harness.Cluster;
import org.kubeflow.profiles.harness.Json;
import org.kubeflow.profiles.harness.Kind;
import org.kubeflow.profiles.plan.Action;

/** One watch on a kind, from now on. Polling would take the cores from what is being measured. */
final class Changes implements Watcher<GenericKubernetesResource>, AutoCloseable {
    private record Expectation(int count, Predicate<JsonNode> desired, Set<String> seen, CompletableFuture<Long> met) {}

    private final List<Expectation> expectations = new CopyOnWriteArrayList<>();
    private final Watch watch;

    /** In one namespace, or with "" in the whole cluster. */
    Changes(Cluster cluster, Kind kind, String namespace) {
        var resources = cluster.client().genericKubernetesResources(kind.apiVersion(), kind.name());
        var scoped = namespace.isEmpty() ? resources.inAnyNamespace() : resources.inNamespace(namespace);
        String now = scoped.list(new ListOptionsBuilder().withLimit(1L).build())
                .getMetadata()
                .getResourceVersion();
        watch = scoped.watch(new ListOptionsBuilder().withResourceVersion(now).build(), this);
    }

    /** Completes, with System.nanoTime, once that many different objects have been added or changed to match. */
    CompletableFuture<Long> expect(int count, Predicate<JsonNode> desired) {
        var expectation = new Expectation(count, desired, new HashSet<>(), new CompletableFuture<>());
        expectations.add(expectation);
        return expectation.met();
    }

    @Override
    public void eventReceived(Action action, GenericKubernetesResource resource) {
        if (action != Action.ADDED && action != Action.MODIFIED) {
            return;
        }
        long now = System.nanoTime();
        resource.getMetadata().setManagedFields(null);
        JsonNode object = Json.tree(resource);
        for (Expectation expectation : expectations) {
            if (expectation.desired().test(object)
                    && expectation.seen().add(resource.getMetadata().getUid())
                    && expectation.seen().size() == expectation.count()) {
                expectation.met().complete(now);
            }
        }
        expectations.removeIf(expectation -> expectation.met().isDone());
    }

    @Override
    public void onClose(WatcherException cause) {
        expectations.forEach(expectation -> expectation.met().completeExceptionally(cause));
    }

    @Override
    public void close() {
        watch.close();
    }
}
