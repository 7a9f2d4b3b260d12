package org.kubeflow.profiles.apply;

import jakarta.inject.Singleton;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import org.kubeflow.profiles.api.Kinds;
import org.kubeflow.profiles.api.Marks;
import org.kubeflow.profiles.api.ResourceKind;
import org.kubeflow.profiles.api.Syntax;
import org.kubeflow.profiles.platform.ApiException;
import org.kubeflow.profiles.platform.ApiServer;
import org.kubeflow.profiles.platform.Discovery;

/** Reads what exists: from the caches where they run, else from the server. A refused read throws, and is never "none". */
@Singleton
public class Inventory {
    private static final Set<String> BASIC = basicKinds(Kinds.AUTHORIZATION_POLICY).stream()
            .map(ResourceKind::id)
            .collect(Collectors.toUnmodifiableSet());

    private final ApiServer server;
    private final Caches caches;
    private final Discovery discovery;

    public Inventory(ApiServer server, Caches caches, Discovery discovery) {
        this.server = server;
        this.caches = caches;
        this.discovery = discovery;
    }

    /** The kinds that any Profile may have in its namespace, class or no class. */
    public static List<ResourceKind> basicKinds(@Nullable ResourceKind authorizationPolicy) {
        return Stream.concat(
                        Stream.of(Kinds.SERVICE_ACCOUNT, Kinds.ROLE_BINDING, Kinds.RESOURCE_QUOTA, Kinds.LIMIT_RANGE),
                        Stream.ofNullable(authorizationPolicy))
                .toList();
    }

    public List<ResourceKind> basicKinds() {
        return basicKinds(discovery.authorizationPolicy().orElse(null));
    }

    public static boolean isBasic(ResourceKind kind) {
        return BASIC.contains(kind.id());
    }

    /** Asks the server, since a cache miss never proves absence. */
    public Optional<Observed> fresh(ResourceKind kind, String namespace, String name) {
        return server.get(kind, namespace, name).map(object -> Observed.of(kind, object));
    }

    /** The objects with our label in a namespace. */
    public List<Observed> labelled(ResourceKind kind, String namespace) {
        return caches.of(kind)
                .map(cache -> cache.in(namespace))
                .orElseGet(() -> list(kind, namespace, Caches.selector(kind)));
    }

    /**
     * The objects in a namespace, from the server. For the basic kinds that is all of them, which finds what
     * Kubeflow's controller wrote and what has lost its label.
     */
    public List<Observed> thorough(ResourceKind kind, String namespace) {
        return list(kind, namespace, isBasic(kind) ? "" : Caches.selector(kind));
    }

    /** None on a miss, which proves nothing. */
    public Optional<Observed> cached(ResourceKind kind, String namespace, String name) {
        return caches.of(kind).flatMap(cache -> cache.find(namespace, name));
    }

    public List<Observed> namespacesLabelled(String profile) {
        return caches.of(Kinds.NAMESPACE)
                .map(cache -> cache.namespacesOf(profile))
                .orElseGet(() -> Syntax.isLabelValue(profile)
                        ? list(Kinds.NAMESPACE, "", Marks.PROFILE + "=" + profile)
                        : List.of());
    }

    /** Our objects of a cluster-scoped kind that Profiles share. */
    public List<Observed> shared(ResourceKind kind) {
        return caches.of(kind)
                .map(cache ->
                        cache.keys().flatMap(name -> cache.in(name).stream()).toList())
                .orElseGet(() -> list(kind, "", Caches.selector(kind)));
    }

    public Optional<Observed> shared(ResourceKind kind, String name) {
        return caches.of(kind).map(cache -> cache.in(name)).orElseGet(() -> shared(kind)).stream()
                .filter(object -> object.name().equals(name))
                .findFirst();
    }

    /** The names of our objects of a kind, in any namespace.  */
    public Set<String> names(ResourceKind kind) {
        Set<String> names = new HashSet<>();
        caches.of(kind)
                .ifPresentOrElse(
                        cache -> cache.keys().forEach(key -> names.add(key.substring(key.indexOf('/') + 1))),
                        () -> server.forEach(
                                kind,
                                "",
                                Caches.selector(kind),
                                object -> names.add(
                                        object.path("metadata").path("name").asText())));
        return names;
    }

    private List<Observed> list(ResourceKind kind, String namespace, String selector) {
        List<Observed> found = new ArrayList<>();
        try {
            server.forEach(kind, namespace, selector, object -> found.add(Observed.of(kind, object)));
        } catch (ApiException e) {
            // A kind that is no longer served has no objects.
            if (!e.notFound()) {
                throw e;
            }
        }
        return found;
    }
}
