package org.kubeflow.profiles.controller;

import jakarta.inject.Singleton;
import java.util.Optional;
import java.util.Set;
import java.util.function.Consumer;
import java.util.stream.Collectors;
import org.kubeflow.profiles.api.DeletionPolicy;
import org.kubeflow.profiles.api.Kinds;
import org.kubeflow.profiles.api.Marks;
import org.kubeflow.profiles.api.Profile;
import org.kubeflow.profiles.api.ProfileClass;
import org.kubeflow.profiles.api.SccRequest;
import org.kubeflow.profiles.apply.Change;
import org.kubeflow.profiles.apply.Inventory;
import org.kubeflow.profiles.apply.Observed;
import org.kubeflow.profiles.apply.Outdated;
import org.kubeflow.profiles.classes.ClassCatalog;
import org.kubeflow.profiles.classes.ClassResolver;
import org.kubeflow.profiles.config.ActiveSettings;
import org.kubeflow.profiles.desired.SccGrants;
import org.kubeflow.profiles.namespaces.Deboarder;
import org.kubeflow.profiles.namespaces.Locator;
import org.kubeflow.profiles.namespaces.NamespaceWriter;
import org.kubeflow.profiles.namespaces.Placement;
import org.kubeflow.profiles.namespaces.Retention;
import org.kubeflow.profiles.platform.ApiServer;
import org.kubeflow.profiles.scc.SccSweeper;

/** Finishes a Profile's deletion. The operator and the {@code release} command share it, and may run it together. */
@Singleton
public class Finalization {
    private static final int ATTEMPTS = 10;

    private final ActiveSettings settings;
    private final ApiServer server;
    private final Locator locator;
    private final ClassCatalog catalog;
    private final ClassResolver classes;
    private final Inventory inventory;
    private final SccSweeper sweeper;
    private final Deboarder deboarder;
    private final NamespaceWriter namespaceWriter;
    private final ProfileWriter profileWriter;
    private final CrdGuard guard;

    /**
     * What became of a namespace.
     *
     * @param doubt why it is kept, where no policy says so plainly; otherwise empty
     */
    public record Result(String namespace, Deboarder.Way way, String doubt) {
        Result(String namespace, Deboarder.Way way) {
            this(namespace, way, "");
        }

        public String describe() {
            return "namespace " + namespace + " is " + way.result() + (doubt.isEmpty() ? "" : ", since " + doubt);
        }
    }

    public Finalization(
            ActiveSettings settings,
            ApiServer server,
            Locator locator,
            ClassCatalog catalog,
            ClassResolver classes,
            Inventory inventory,
            SccSweeper sweeper,
            Deboarder deboarder,
            NamespaceWriter namespaceWriter,
            ProfileWriter profileWriter,
            CrdGuard guard) {
        this.guard = guard;
        this.settings = settings;
        this.server = server;
        this.locator = locator;
        this.catalog = catalog;
        this.classes = classes;
        this.inventory = inventory;
        this.sweeper = sweeper;
        this.deboarder = deboarder;
        this.namespaceWriter = namespaceWriter;
        this.profileWriter = profileWriter;
    }

    /** Reads all that {@link #release} would, so that a missing permission shows before any write. */
    public void requireReadable(Profile profile, boolean keepObjects) {
        locator.held(profile).ifPresent(placement -> {
            deboarder.requireReadable(placement, keepObjects);
            if (keepObjects && !generatedSccBindings(placement.name()).isEmpty()) {
                sweeper.generated();
            }
        });
    }

    /**
     * Deletes a Profile and keeps its namespace, whatever its policy, with or without a running operator.
     *
     * @return none when the Profile had no namespace
     */
    public Optional<Result> release(Profile profile, boolean keepObjects, Consumer<Change> changes) {
        Optional<Placement> held = locator.held(profile);
        for (int attempt = 1; ; attempt++) {
            try {
                Optional<Profile> now = reread(profile);
                if (now.isPresent()) {
                    Profile marked = profileWriter.markForRelease(
                            now.get(), keepObjects ? Marks.RELEASE_KEEP_OBJECTS : Marks.RELEASE_NAMESPACE);
                    held.ifPresent(placement -> unreference(marked, placement));
                    Optional<Profile> deleted = server.delete(Kinds.PROFILE, "", marked.name(), marked.uid())
                            .map(Profile::read)
                            .filter(Profile::deleting);
                    deleted.ifPresent(each -> deboard(each, changes));
                }
                return held.map(placement -> released(placement, keepObjects));
            } catch (Outdated e) {
                if (attempt == ATTEMPTS) {
                    throw e;
                }
            }
        }
    }

    /** What {@link #finish} would do now with the namespace of a Profile that is being deleted, if anything. */
    public Optional<Result> foresee(Profile profile) {
        if (!profile.finalizers().contains(Marks.FINALIZER)) {
            return Optional.empty();
        }
        return locator.held(profile)
                .filter(placement ->
                        placement.live() != null && !placement.live().deleting())
                .map(placement ->
                        result(profile, placement, deboarder.foresee(profile, placement, policy(profile, placement))));
    }

    /** @return none when the Profile had no namespace, in which case nothing but its finalizer is touched */
    Optional<Result> finish(Profile profile, Consumer<Change> changes) {
        // A release, or a hand that cleared the finalizer, may be newer than the cache.
        return reread(profile)
                .filter(now -> now.finalizers().contains(Marks.FINALIZER))
                .map(guard::confirm)
                .flatMap(now -> deboard(now, changes));
    }

    /** Kubeflow's controller, if it still runs, clears the finalizer at once and leaves the rest to the collector. */
    private void unreference(Profile profile, Placement placement) {
        Observed namespace = placement.live();
        if (namespace != null && namespace.reference() != null) {
            namespaceWriter.putOutOfCollectorsReach(profile, placement, namespace);
        }
    }

    private static Result released(Placement placement, boolean keepObjects) {
        if (placement.live() != null && placement.live().deleting()) {
            return new Result(placement.name(), Deboarder.Way.DELETE);
        }
        return new Result(placement.name(), keepObjects ? Deboarder.Way.UNMARK : Deboarder.Way.RELEASE);
    }

    private Optional<Result> deboard(Profile profile, Consumer<Change> changes) {
        Optional<Result> result = locator.held(profile).map(placement -> {
            if (Marks.RELEASE_KEEP_OBJECTS.equals(profile.annotations().get(Marks.RELEASE))) {
                keepSccs(placement.name());
            }
            return result(
                    profile, placement, deboarder.deboard(profile, placement, policy(profile, placement), changes));
        });
        // The collector edits a Profile while it orphans or waits, so the version at hand is often old.
        for (int attempt = 1; attempt <= ATTEMPTS; attempt++) {
            try {
                Optional<Profile> now = attempt == 1 ? Optional.of(profile) : reread(profile);
                now.filter(each -> each.finalizers().contains(Marks.FINALIZER))
                        .ifPresent(profileWriter::removeFinalizer);
                return result;
            } catch (Outdated e) {
                // Read it again.
            }
        }
        throw new Outdated("Profile " + profile.name());
    }

    private Optional<Profile> reread(Profile profile) {
        return server.get(Kinds.PROFILE, "", profile.name())
                .map(Profile::read)
                .filter(now -> now.uid().equals(profile.uid()));
    }

    private DeletionPolicy policy(Profile profile, Placement placement) {
        ProfileClass chosen = ProfileClass.chosenBy(profile, catalog.all()).orElse(null);
        return Retention.atDeletion(profile, placement, chosen, isClassKnown(profile), settings.get());
    }

    private Result result(Profile profile, Placement placement, Deboarder.Way way) {
        Optional<String> doubt = Retention.doubtAtDeletion(profile, placement, isClassKnown(profile), settings.get());
        return new Result(placement.name(), way, way == Deboarder.Way.RELEASE ? doubt.orElse("") : "");
    }

    private boolean isClassKnown(Profile profile) {
        return classes.seesAllClasses()
                && (profile.spec().className().isEmpty()
                        || ProfileClass.chosenBy(profile, catalog.all()).isPresent());
    }

    private void keepSccs(String namespace) {
        Set<String> bindings = generatedSccBindings(namespace);
        if (!bindings.isEmpty()) {
            sweeper.keep(scc -> bindings.contains(SccGrants.BINDING_PREFIX + scc));
        }
    }

    private Set<String> generatedSccBindings(String namespace) {
        return inventory.labelled(Kinds.ROLE_BINDING, namespace).stream()
                .map(Observed::name)
                .filter(name -> name.startsWith(SccGrants.BINDING_PREFIX + SccRequest.GENERATED_PREFIX))
                .collect(Collectors.toSet());
    }
}
