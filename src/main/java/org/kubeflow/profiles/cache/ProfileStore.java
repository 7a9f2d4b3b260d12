package org.kubeflow.profiles.cache;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import io.fabric8.kubernetes.client.informers.cache.ItemStore;
import jakarta.inject.Singleton;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.Consumer;
import java.util.function.Supplier;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import org.kubeflow.profiles.api.Json;
import org.kubeflow.profiles.api.Kinds;
import org.kubeflow.profiles.api.Profile;
import org.kubeflow.profiles.api.StoredJson;
import org.kubeflow.profiles.api.WellKnown;
import org.kubeflow.profiles.kube.ApiServer;
import org.kubeflow.profiles.plan.LiveResource;
import org.kubeflow.profiles.plan.ProfileSummary;

/**
 * Every Profile, as compact JSON. The SDK's informer fills it and gets back only names and versions; the reconciler
 * reads the latest form from here, our own writes included.
 */
@Singleton
public class ProfileStore implements ItemStore<ProfileResource> {
    private final Map<String, Stored> profiles = new ConcurrentHashMap<>();
    private final OwnWriteFilter ownWrites = new OwnWriteFilter();
    private volatile Consumer<String> listener = profile -> {};

    @SuppressWarnings("ArrayRecordComponent")
    private record Stored(ProfileSummary summary, String version, byte[] json, boolean inOrder) {
        boolean isNewerThan(Stored other) {
            return inOrder && LiveResource.newer(version, other.version);
        }
    }

    /** Lets the next form of each Profile hold even if its version is lower, as it is after a restore of etcd. */
    public void forgetOrder() {
        profiles.replaceAll((name, held) -> new Stored(held.summary(), held.version(), held.json(), false));
    }

    public Optional<Profile> latest(String name) {
        return Optional.ofNullable(profiles.get(name)).map(stored -> Profile.read(Json.parse(stored.json())));
    }

    public Optional<ProfileSummary> summary(String name) {
        return Optional.ofNullable(profiles.get(name)).map(Stored::summary);
    }

    public Stream<ProfileSummary> summaries() {
        return profiles.values().stream().map(Stored::summary);
    }

    /** For commands, which list the Profiles once and watch nothing. */
    public void load(ApiServer server) {
        profiles.clear();
        server.forEach(Kinds.PROFILE, "", "", object -> {
            Stored stored = pack(object);
            profiles.put(stored.summary().name(), stored);
        });
    }

    /** To be told of a change that was kept from the SDK during a write of ours, and proved to be somebody else's. */
    public void onLateEvent(Consumer<String> listener) {
        this.listener = listener;
    }

    /** Makes a write to that Profile, and takes in the server's answer. */
    public Profile write(String name, Supplier<JsonNode> request) {
        Stored written = ownWrites.during(
                name,
                () -> {
                    Stored answer = pack(request.get());
                    profiles.computeIfPresent(name, (key, held) -> later(held, answer));
                    return answer;
                },
                Stored::version);
        return Profile.read(Json.parse(written.json()));
    }

    private static Stored later(Stored held, Stored offered) {
        return held.isNewerThan(offered) ? held : offered;
    }

    private static Stored pack(JsonNode object) {
        ObjectNode trimmed = Json.object();
        ObjectNode metadata = trimmed.putObject("metadata");
        JsonNode given = object.path("metadata");
        Stream.of(
                        "name",
                        "uid",
                        "resourceVersion",
                        "generation",
                        "creationTimestamp",
                        "deletionTimestamp",
                        "finalizers")
                .filter(given::has)
                .forEach(field -> metadata.set(field, given.get(field)));
        given.path("annotations").forEachEntry((key, value) -> {
            if (WellKnown.isOurs(key)) {
                metadata.withObjectProperty("annotations").set(key, value);
            }
        });
        Stream.of("spec", "status").filter(object::has).forEach(field -> trimmed.set(field, object.get(field)));
        Profile profile = Profile.read(trimmed);

        return new Stored(ProfileSummary.of(profile), profile.resourceVersion(), Json.bytes(trimmed), true);
    }

    @Override
    public String getKey(ProfileResource resource) {
        return resource.getMetadata().getName();
    }

    @Override
    public synchronized @Nullable ProfileResource put(String key, ProfileResource resource) {

        Stream.ofNullable(resource.getSpec()).forEach(StoredJson::bounded);
        Stream.ofNullable(resource.getStatus()).forEach(StoredJson::bounded);
        ObjectNode tree = Json.tree(resource);
        // An empty status is left out of the tree, but tells of a CRD that pruned it.
        Stream.ofNullable(resource.getStatus())
                .filter(JsonNode::isObject)
                .forEach(status -> tree.set("status", status));
        Stored offered = pack(tree);
        Stored held = profiles.get(key);
        boolean stale = held != null && held.isNewerThan(offered);
        profiles.merge(offered.summary().name(), offered, ProfileStore::later);
        boolean silent =
                stale || (held != null && ownWrites.holdsBack(key, offered.version(), () -> listener.accept(key)));
        // The informer stays silent when it is handed back the version that it brought.
        return silent ? resource : stub(held);
    }

    @Override
    public @Nullable ProfileResource remove(String key) {
        return stub(profiles.remove(key));
    }

    @Override
    public @Nullable ProfileResource get(String key) {
        return stub(profiles.get(key));
    }

    @Override
    public Stream<String> keySet() {
        return profiles.keySet().stream();
    }

    @Override
    public Stream<ProfileResource> values() {
        return profiles.values().stream().flatMap(stored -> Stream.ofNullable(stub(stored)));
    }

    @Override
    public int size() {
        return profiles.size();
    }

    @Override
    public boolean isFullState() {
        return false;
    }

    private static @Nullable ProfileResource stub(@Nullable Stored stored) {
        if (stored == null) {
            return null;
        }
        var stub = new ProfileResource();
        stub.getMetadata().setName(stored.summary().name());
        stub.getMetadata().setUid(stored.summary().uid());
        stub.getMetadata().setResourceVersion(stored.version());
        return stub;
    }
}
