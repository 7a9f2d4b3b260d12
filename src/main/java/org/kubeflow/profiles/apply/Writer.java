package org.kubeflow.profiles.apply;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ArrayNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import jakarta.inject.Singleton;
import java.util.Optional;
import java.util.function.Function;
import org.kubeflow.profiles.api.Json;
import org.kubeflow.profiles.api.Kinds;
import org.kubeflow.profiles.api.Marks;
import org.kubeflow.profiles.api.Profile;
import org.kubeflow.profiles.api.ResourceKind;
import org.kubeflow.profiles.desired.Wanted;
import org.kubeflow.profiles.platform.ApiException;
import org.kubeflow.profiles.platform.ApiServer;

/** Single writes to the objects that we manage. The caches see each result at once. */
@Singleton
public class Writer {
    private static final int ATTEMPTS = 4;

    private final ApiServer server;
    private final Caches caches;
    private final Inventory inventory;

    public Writer(ApiServer server, Caches caches, Inventory inventory) {
        this.server = server;
        this.caches = caches;
        this.inventory = inventory;
    }

    /** @throws Outdated when the name is taken */
    public Observed create(Wanted wanted) {
        return create(wanted.kind(), Difference.forCreation(wanted));
    }

    Observed create(ResourceKind kind, JsonNode object) {
        String namespace = object.path("metadata").path("namespace").asText();
        String name = object.path("metadata").path("name").asText();
        try {
            return caches.writeThrough(kind, namespace, name, () -> server.create(kind, object));
        } catch (ApiException e) {
            throw e.conflict() ? new Outdated(kind.kind() + " " + name) : e;
        }
    }

    /** @throws Outdated when the object is no longer as it was observed */
    public Observed patch(Observed live, Difference difference, JsonNode wanted) {
        ArrayNode references = difference.reference() ? references(live, wanted) : null;
        JsonNode patch = Patches.of(live, difference, wanted, references);
        try {
            return caches.writeThrough(
                    live.kind(),
                    live.namespace(),
                    live.name(),
                    () -> server.patch(live.kind(), live.namespace(), live.name(), patch));
        } catch (ApiException e) {
            // A JSON patch that no longer fits is refused as invalid, before the version is looked at.
            boolean misfit = patch.isArray()
                    && e.invalid()
                    && inventory
                            .fresh(live.kind(), live.namespace(), live.name())
                            .filter(now -> now.version().equals(live.version()))
                            .isEmpty();
            if (e.conflict() || e.notFound() || misfit) {
                throw new Outdated(live.id());
            }
            throw e;
        }
    }

    /** Changes only metadata, on whatever version of that same object there is now. Says whether it wrote. */
    public boolean edit(Observed observed, Function<Observed, Difference> edit) {
        Observed live = observed;
        for (int attempt = 1; live != null; attempt++) {
            try {
                Difference difference = edit.apply(live);
                if (!difference.isEmpty()) {
                    patch(live, difference, Json.object());
                }
                return !difference.isEmpty();
            } catch (Outdated e) {
                if (attempt == ATTEMPTS) {
                    throw e;
                }
                live = inventory
                        .fresh(live.kind(), live.namespace(), live.name())
                        .filter(now -> now.uid().equals(observed.uid()))
                        .orElse(null);
            }
        }
        return false;
    }

    /** A finalizer would keep a binding in force, so on what is ours whole it is cleared. Others' finalizers elsewhere stand. */
    public boolean delete(Observed live) {
        Optional<JsonNode> answer = server.delete(live.kind(), live.namespace(), live.name(), live.uid());
        if (Bodies.oursWhole(live.kind())
                && answer.filter(object ->
                                !object.path("metadata").path("finalizers").isEmpty())
                        .isPresent()) {
            ObjectNode patch = Json.object();
            patch.putObject("metadata").put("uid", live.uid()).putNull("finalizers");
            try {
                server.patch(live.kind(), live.namespace(), live.name(), patch);
            } catch (ApiException e) {
                if (!e.notFound()) {
                    throw e;
                }
            }
        }
        if (!live.kind().is(Kinds.NAMESPACE)) {
            caches.of(live.kind()).ifPresent(cache -> cache.forget(live));
        }
        return answer.isPresent() && !(live.deleting() && !Bodies.oursWhole(live.kind()));
    }

    /** Deletes an object that is no longer wanted, or lets it go if it is kept. */
    public Optional<Change> retire(Observed live) {
        if (!live.kept()) {
            return delete(live) ? Optional.of(new Change(Change.Action.DELETED, live)) : Optional.empty();
        }
        boolean wrote = edit(live, now -> {
            Difference difference = Difference.unmarking(now);
            if (now.kind().is(Kinds.SERVICE_ACCOUNT)) {
                // A cloud identity is access, and must not stay on a borrowed account.
                difference.annotations().remove().addAll(Marks.split(now.annotation(Marks.MANAGED_ANNOTATIONS)));
            }
            return difference;
        });
        return wrote ? Optional.of(new Change(Change.Action.RELEASED, live)) : Optional.empty();
    }

    private ArrayNode references(Observed live, JsonNode wanted) {
        for (JsonNode owner : wanted.path("metadata").path("ownerReferences")) {
            requireLiving(owner.path("name").asText(), owner.path("uid").asText());
        }
        JsonNode whole =
                server.get(live.kind(), live.namespace(), live.name()).orElseThrow(() -> new Outdated(live.id()));
        return Patches.references(whole, wanted);
    }

    /**
     * Reads the Profile afresh. A lost reference or mark may be the work of an orphaning deletion or a release that
     * the Profile's own watch has yet to report, and restoring it would undo that.
     */
    public void requireLiving(String profile, String uid) {
        if (server.get(Kinds.PROFILE, "", profile)
                .map(Profile::read)
                .filter(now -> now.uid().equals(uid) && !now.deleting())
                .isEmpty()) {
            throw new Outdated("Profile " + profile);
        }
    }
}
