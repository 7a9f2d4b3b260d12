package org.kubeflow.profiles.runtime;

import io.fabric8.kubernetes.client.informers.cache.ItemStore;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import org.kubeflow.profiles.cache.ProfileResource;
import org.kubeflow.profiles.cache.ProfileStore;

/** Where the SDK looks a Profile up before it calls the reconciler. Its own informer has nothing to put here. */
record SdkProfiles(ProfileStore store) implements ItemStore<ProfileResource> {
    @Override
    public @Nullable ProfileResource get(String name) {
        return store.summary(name).map(ProfileResource::of).orElse(null);
    }

    @Override
    public String getKey(ProfileResource resource) {
        return resource.getMetadata().getName();
    }

    @Override
    public @Nullable ProfileResource put(String name, ProfileResource resource) {
        return null;
    }

    @Override
    public @Nullable ProfileResource remove(String name) {
        return null;
    }

    @Override
    public Stream<String> keySet() {
        return Stream.empty();
    }

    @Override
    public Stream<ProfileResource> values() {
        return Stream.empty();
    }

    @Override
    public int size() {
        return 0;
    }

    @Override
    public boolean isFullState() {
        return false;
    }
}
