package org.kubeflow.profiles.kube;

import io.fabric8.kubernetes.api.model.GenericKubernetesResource;
import io.fabric8.kubernetes.api.model.ObjectMeta;
import io.fabric8.kubernetes.client.informers.cache.Cache;
import io.fabric8.kubernetes.client.informers.cache.ItemStore;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Lets an informer write straight into a mirror, so that it keeps no copy of its own. */
final class MirrorStore implements ItemStore<GenericKubernetesResource> {
    private final Informers.Mirror mirror;

    MirrorStore(Informers.Mirror mirror) {
        this.mirror = mirror;
    }

    @Override
    public String getKey(GenericKubernetesResource object) {
        return Cache.metaNamespaceKeyFunc(object);
    }

    @Override
    public @Nullable GenericKubernetesResource put(String key, GenericKubernetesResource object) {
        mirror.put(TreeResource.treeOf(object));
        // "Replaced by the same version" spares the informer a notification that nobody listens to.
        return object;
    }

    @Override
    public @Nullable GenericKubernetesResource remove(String key) {
        int slash = key.indexOf('/');
        mirror.remove(key.substring(0, Math.max(slash, 0)), key.substring(slash + 1));
        return null;
    }

    @Override
    public Stream<String> keySet() {
        return mirror.keys();
    }

    @Override
    public Stream<GenericKubernetesResource> values() {
        return mirror.keys().map(this::get);
    }

    @Override
    public int size() {
        return (int) mirror.keys().count();
    }

    @Override
    public GenericKubernetesResource get(String key) {
        int slash = key.indexOf('/');
        var metadata = new ObjectMeta();
        metadata.setName(key.substring(slash + 1));
        if (slash > 0) {
            metadata.setNamespace(key.substring(0, slash));
        }
        var stub = new GenericKubernetesResource();
        stub.setMetadata(metadata);
        return stub;
    }

    @Override
    public boolean isFullState() {
        return false;
    }
}
