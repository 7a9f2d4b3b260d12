package org.kubeflow.profiles.namespaces;

import jakarta.inject.Singleton;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.Objects;
import java.util.Optional;
import java.util.function.Consumer;
import java.util.function.Function;
import org.kubeflow.profiles.api.DeletionPolicy;
import org.kubeflow.profiles.api.Kinds;
import org.kubeflow.profiles.api.Marks;
import org.kubeflow.profiles.api.Profile;
import org.kubeflow.profiles.apply.Batch;
import org.kubeflow.profiles.apply.Bodies;
import org.kubeflow.profiles.apply.Change;
import org.kubeflow.profiles.apply.Difference;
import org.kubeflow.profiles.apply.Inventory;
import org.kubeflow.profiles.apply.Observed;
import org.kubeflow.profiles.apply.Tenancy;
import org.kubeflow.profiles.apply.Writer;
import org.kubeflow.profiles.desired.Members;
import org.kubeflow.profiles.platform.ApiException;
import org.kubeflow.profiles.platform.ApiServer;
import org.kubeflow.profiles.platform.Discovery;

/** Ends a Profile's hold on its namespace. Every way of doing so can be repeated after a crash. */
@Singleton
public class Deboarder {
    private final ApiServer server;
    private final Discovery discovery;
    private final Inventory inventory;
    private final Writer writer;

    public enum Way {
        DELETE("deleted"),
        /** Removes the access, objects and keys that we added. */
        RELEASE("released, with its content"),
        /** Leaves everything, marks included, so that a Profile of the same name and owner attaches again. */
        ORPHAN("kept, with everything in it"),
        /** Leaves everything but our marks. */
        UNMARK("kept, with everything in it but our marks");

        private final String result;

        Way(String result) {
            this.result = result;
        }

        public String result() {
            return result;
        }
    }

    public Deboarder(ApiServer server, Discovery discovery, Inventory inventory, Writer writer) {
        this.server = server;
        this.discovery = discovery;
        this.inventory = inventory;
        this.writer = writer;
    }

    /** Reads all that {@link #deboard} would, and throws if something that is to be kept cannot be seen. */
    public void requireReadable(Placement placement, boolean keepObjects) {
        Optional<ApiException> unseen = addContent(placement, new ArrayList<>());
        if (keepObjects && unseen.isPresent()) {
            throw unseen.get();
        }
    }

    /** The way that {@link #deboard} would take now. It writes nothing. */
    public Way foresee(Profile profile, Placement placement, DeletionPolicy policy) {
        List<Observed> present = new ArrayList<>();
        addContent(placement, present);
        return way(tenancy(profile, placement), Objects.requireNonNull(placement.live()), present, policy);
    }

    /** @param profile one that is being deleted */
    public Way deboard(Profile profile, Placement placement, DeletionPolicy policy, Consumer<Change> changes) {
        Observed namespace = Objects.requireNonNull(placement.live());
        Tenancy tenancy = tenancy(profile, placement);
        List<Observed> present = new ArrayList<>();
        Optional<ApiException> unseen = addContent(placement, present);
        List<Observed> objects = present.stream()
                .filter(object -> tenancy.owns(object)
                        || object.refersTo(profile)
                        || object.labelledFor(profile)
                        || object.id().equals(Kinds.ROLE_BINDING.id() + "/" + Members.OWNER_BINDING))
                .sorted(Comparator.comparing(object -> !Kinds.grantsAccess(object.kind())))
                .toList();
        Way way = way(tenancy, namespace, present, policy);
        if (unseen.isPresent() && (way == Way.ORPHAN || way == Way.UNMARK)) {
            // The collector would take what is to be kept. In the other two ways, it finishes the job.
            throw unseen.get();
        }
        // One object that cannot go must not keep the others' access in force.
        Batch.tryEach(objects, object -> letGo(object, way, tenancy, changes));
        switch (way) {
            case DELETE -> {
                if (!namespace.deleting() && writer.delete(namespace)) {
                    changes.accept(new Change(Change.Action.DELETED, namespace));
                }
            }
            case RELEASE -> edit(namespace, now -> releasing(now, profile), changes);
            case ORPHAN -> edit(namespace, Difference::unreferencing, changes);
            case UNMARK -> edit(namespace, Difference::unmarking, changes);
        }
        return way;
    }

    private void letGo(Observed object, Way way, Tenancy tenancy, Consumer<Change> changes) {
        switch (way) {
            case DELETE -> {
                // A namespace can take long to go, and its bindings work until it has.
                if (Kinds.grantsAccess(object.kind())) {
                    retire(object, changes);
                }
            }
            case RELEASE -> {
                if (tenancy.owns(object) || Kinds.grantsAccess(object.kind())) {
                    retire(object, changes);
                } else {
                    edit(object, Difference::unmarking, changes);
                }
            }
            case ORPHAN -> edit(object, Difference::unreferencing, changes);
            case UNMARK -> edit(object, Difference::unmarking, changes);
        }
    }

    private static Tenancy tenancy(Profile profile, Placement placement) {
        return new Tenancy(profile, placement.created(), (uid, profileUid) -> false);
    }

    /** Gives the failure, if a class's kind cannot be listed now, as with a conversion webhook that is down. */
    private Optional<ApiException> addContent(Placement placement, List<Observed> present) {
        inventory.basicKinds().forEach(kind -> present.addAll(inventory.thorough(kind, placement.name())));
        try {
            Batch.tryEach(
                    Ledger.of(placement).kinds(),
                    entry -> Ledger.served(entry, discovery)
                            .ifPresent(kind -> present.addAll(inventory.thorough(kind, placement.name()))));
            return Optional.empty();
        } catch (ApiException e) {
            return Optional.of(e);
        }
    }

    private Way way(Tenancy tenancy, Observed namespace, List<Observed> present, DeletionPolicy policy) {
        String asked = tenancy.profile().annotations().get(Marks.RELEASE);
        if (asked != null) {
            return asked.equals(Marks.RELEASE_KEEP_OBJECTS) ? Way.UNMARK : Way.RELEASE;
        }
        Orphaning.Evidence orphaning = Orphaning.evidence(tenancy, present);
        if (orphaning == Orphaning.Evidence.CLEAR || deletedByUninstall(tenancy.profile())) {
            return Way.ORPHAN;
        }
        return policy == DeletionPolicy.DELETE
                        && orphaning == Orphaning.Evidence.NONE
                        && !namespace.annotations().containsKey(Marks.FORMER_OWNER)
                ? Way.DELETE
                : Way.RELEASE;
    }

    /**
     * A CRD whose own finalizer was cleared leaves its half-deleted Profiles in storage, and they come back with the
     * next install. Such a Profile was deleted before its CRD was made.
     */
    private boolean deletedByUninstall(Profile profile) {
        Optional<String> installed = server.get(Kinds.CRD, "", Kinds.PROFILE_CRD)
                .map(crd -> crd.path("metadata"))
                .filter(metadata -> !metadata.has("deletionTimestamp"))
                .map(metadata -> metadata.path("creationTimestamp").asText());
        if (installed.isEmpty()) {
            return true;
        }
        // The server writes every timestamp in UTC and at one length, so they compare as text.
        // They count whole seconds, and a tie keeps the namespace.
        return profile.creationTimestamp().compareTo(installed.get()) <= 0
                && server.get(Kinds.PROFILE, "", profile.name())
                        .map(now ->
                                now.path("metadata").path("deletionTimestamp").asText())
                        .filter(deleted -> deleted.compareTo(installed.get()) > 0)
                        .isEmpty();
    }

    /** Pod Security labels stay: what still runs there must not become free to do more. */
    private static Difference releasing(Observed namespace, Profile profile) {
        Difference difference = Difference.unmarking(namespace);
        Marks.split(namespace.annotation(Marks.MANAGED_LABELS)).stream()
                .filter(key -> !key.startsWith("pod-security.kubernetes.io/"))
                .forEach(difference.labels().remove()::add);
        difference.annotations().remove().addAll(Marks.split(namespace.annotation(Marks.MANAGED_ANNOTATIONS)));
        difference.annotations().remove().remove(Marks.FORMER_OWNER);
        if (!namespace.annotations().containsKey(Marks.FORMER_OWNER)) {
            String owner = namespace.annotations().getOrDefault(Marks.OWNER, profile.ownerName());
            difference.annotations().set().put(Marks.FORMER_OWNER, owner);
            difference.annotations().remove().add(Marks.OWNER);
        }
        return difference;
    }

    private void retire(Observed object, Consumer<Change> changes) {
        try {
            writer.retire(object).ifPresent(changes);
        } catch (ApiException e) {
            // The garbage collector takes what refers to the Profile, so a refusal need not hold up the deletion.
            if (object.reference() == null || (e.code() != 403 && !e.invalid()) || outlastsCollector(object)) {
                throw e;
            }
        }
    }

    /** The collector clears no finalizer, and a binding or a limit works for as long as one holds it. */
    private boolean outlastsCollector(Observed object) {
        return Bodies.oursWhole(object.kind())
                && server.get(object.kind(), object.namespace(), object.name())
                        .filter(now -> !now.path("metadata").path("finalizers").isEmpty())
                        .isPresent();
    }

    private void edit(Observed object, Function<Observed, Difference> edit, Consumer<Change> changes) {
        if (writer.edit(object, edit)) {
            changes.accept(new Change(Change.Action.RELEASED, object));
        }
    }
}
