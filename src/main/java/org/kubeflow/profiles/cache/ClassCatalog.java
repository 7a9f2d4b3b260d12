package org.kubeflow.profiles.cache;

import com.fasterxml.jackson.databind.JsonNode;
import jakarta.inject.Singleton;
import java.util.Collection;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentHashMap;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import org.kubeflow.profiles.api.Kinds;
import org.kubeflow.profiles.api.ProfileClass;
import org.kubeflow.profiles.kube.ApiServer;
import org.kubeflow.profiles.kube.Discovery;
import org.kubeflow.profiles.kube.Informer;
import org.kubeflow.profiles.kube.Informers;

/** Every ProfileClass. */
@Singleton
public class ClassCatalog implements Informer.Mirror {
    private final Informers informers;
    private final Map<String, ProfileClass> classes = new ConcurrentHashMap<>();
    private volatile Runnable listener = () -> {};
    private volatile @Nullable Runnable stop;

    public ClassCatalog(Informers informers) {
        this.informers = informers;
    }

    /** To be told when a class changes in a way that may change a Profile's objects. */
    public void onChange(Runnable listener) {
        this.listener = listener;
    }

    public CompletableFuture<?> start() {
        Informer informer = informers.start(Kinds.PROFILE_CLASS, "", this);
        return informer.filled().thenRun(() -> stop = informer::stop);
    }

    /** For commands, which list the classes once and watch nothing. */
    public void load(ApiServer server, Discovery discovery) {
        if (discovery.serves(Kinds.PROFILE_CLASS)) {
            server.forEach(Kinds.PROFILE_CLASS, "", "", this::put);
        }
        stop = () -> {};
    }

    public synchronized void stop() {
        Stream.ofNullable(stop).forEach(Runnable::run);
        stop = null;
        classes.clear();
    }

    /** While this is false, an absent class proves nothing. */
    public boolean isLoaded() {
        return stop != null;
    }

    public Collection<ProfileClass> all() {
        return classes.values();
    }

    @Override
    public void put(JsonNode object) {
        ProfileClass now = ProfileClass.read(object);
        ProfileClass before = classes.put(now.name(), now);
        if (before == null || !before.revision().equals(now.revision()) || before.isDefault() != now.isDefault()) {
            listener.run();
        }
    }

    @Override
    public void remove(String namespace, String name) {
        if (classes.remove(name) != null) {
            listener.run();
        }
    }

    @Override
    public Stream<String> keys() {
        return classes.keySet().stream();
    }
}
