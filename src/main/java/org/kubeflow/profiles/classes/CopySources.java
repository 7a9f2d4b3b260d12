package org.kubeflow.profiles.classes;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import jakarta.inject.Singleton;
import java.util.Collection;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.concurrent.ConcurrentHashMap;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import org.kubeflow.profiles.api.ProfileClass;
import org.kubeflow.profiles.api.ProfileClassSpec;
import org.kubeflow.profiles.desired.ResolvedClass;
import org.kubeflow.profiles.platform.ApiServer;
import org.kubeflow.profiles.platform.Informers;

/** The Secrets and ConfigMaps that classes copy, each watched by its name in the operator's namespace. */
@Singleton
public class CopySources {
    private final Informers informers;
    private final ApiServer server;
    private final Map<ProfileClassSpec.Copy, Source> sources = new ConcurrentHashMap<>();
    private volatile @Nullable Runnable listener;

    public CopySources(Informers informers, ApiServer server) {
        this.informers = informers;
        this.server = server;
    }

    /** Until there is a listener, as in a command, sources are read and not watched. */
    public void onChange(Runnable listener) {
        this.listener = listener;
    }

    boolean isWatched(ProfileClassSpec.Copy copy) {
        return sources.containsKey(copy);
    }

    Optional<JsonNode> read(ProfileClassSpec.Copy copy) {
        if (listener == null) {
            return server.get(ResolvedClass.kindOf(copy), server.ownNamespace(), copy.name());
        }
        return Optional.ofNullable(sources.computeIfAbsent(copy, Source::new).content);
    }

    /** Stops watching what no class copies any more. */
    public void retain(Collection<ProfileClass> classes) {
        for (ProfileClassSpec.Copy copy : List.copyOf(sources.keySet())) {
            if (classes.stream().noneMatch(each -> each.spec().copies().contains(copy))) {
                Stream.ofNullable(sources.remove(copy)).forEach(source -> source.informer.stop());
            }
        }
    }

    private final class Source implements Informers.Mirror {
        private final String key;
        private final Informers.Handle informer;
        private volatile @Nullable JsonNode content;

        Source(ProfileClassSpec.Copy copy) {
            key = server.ownNamespace() + "/" + copy.name();
            informer = informers
                    .startOne(ResolvedClass.kindOf(copy), server.ownNamespace(), copy.name(), this)
                    .awaitFilled();
        }

        @Override
        public void put(JsonNode object) {
            update(object.<ObjectNode>deepCopy().without("metadata"));
        }

        @Override
        public void remove(String namespace, String name) {
            update(null);
        }

        @Override
        public Stream<String> keys() {
            return content == null ? Stream.empty() : Stream.of(key);
        }

        private void update(@Nullable JsonNode now) {
            boolean changed = !Objects.equals(content, now);
            content = now;
            if (changed) {
                Stream.ofNullable(listener).forEach(Runnable::run);
            }
        }
    }
}
