package org.kubeflow.profiles.scc;

import jakarta.inject.Singleton;
import java.time.Clock;
import java.time.Duration;
import java.time.Instant;
import java.util.Collection;
import java.util.List;
import java.util.Set;
import java.util.function.Consumer;
import java.util.function.Predicate;
import java.util.stream.Stream;
import org.kubeflow.profiles.api.Kinds;
import org.kubeflow.profiles.api.ResourceKind;
import org.kubeflow.profiles.api.SccRequest;
import org.kubeflow.profiles.apply.Batch;
import org.kubeflow.profiles.apply.Change;
import org.kubeflow.profiles.apply.ResourceWriter;
import org.kubeflow.profiles.cache.ResourceReader;
import org.kubeflow.profiles.config.Settings;
import org.kubeflow.profiles.desired.DesiredPart;
import org.kubeflow.profiles.kube.Discovery;
import org.kubeflow.profiles.plan.LiveResource;
import org.kubeflow.profiles.plan.Operation;

/**
 * The one way to SCCs, from a Profile's request to the removal of a generated SCC and its ClusterRole. Removal goes by
 * what exists and counts nothing, so a crash between any two writes leaves nothing behind for good.
 */
@Singleton
public class SccProvisioner {
    private static final Duration LOOK_PERIOD = Duration.ofMinutes(5);

    private final Discovery discovery;
    private final ResourceReader reader;
    private final ResourceWriter writer;
    private final SccRoles roles;
    private final SccDemand demand;
    private final Clock clock;
    private Instant nextLook = Instant.MIN;

    SccProvisioner(
            Discovery discovery,
            ResourceReader reader,
            ResourceWriter writer,
            SccRoles roles,
            SccDemand demand,
            Clock clock) {
        this.discovery = discovery;
        this.reader = reader;
        this.writer = writer;
        this.roles = roles;
        this.demand = demand;
        this.clock = clock;
    }

    /** Turns a Profile's requests into objects, on this cluster. */
    public DesiredPart grants() {
        return new SccGrants(discovery.serves(Kinds.SCC), roles::existsFor);
    }

    /** What {@link #grants} reads. */
    public static List<Operation> lookups(Settings settings) {
        return settings.sccs().allowed().stream()
                .map(scc -> Operation.on(Kinds.CLUSTER_ROLE, "", SccGrants.BUILT_IN_ROLE_PREFIX + scc, "get"))
                .toList();
    }

    /** Looks for OpenShift's own ClusterRoles again, and says whether any has come or gone. */
    public boolean refreshRoles() {
        return roles.refresh();
    }

    /** The Profiles that ask for the generated SCC of this name. */
    public Stream<String> askingFor(String scc) {
        return demand.askingFor(scc);
    }

    /** The roles come first, since nobody can use an SCC without one. They also outlive the SCC API, if that goes. */
    public List<ResourceKind> kinds() {
        return discovery.serves(Kinds.SCC) ? List.of(Kinds.CLUSTER_ROLE, Kinds.SCC) : List.of(Kinds.CLUSTER_ROLE);
    }

    /** The SCCs that we generated, and their ClusterRoles. */
    public List<LiveResource> generated() {
        return kinds().stream()
                .flatMap(kind -> reader.shared(kind).stream())
                .filter(object -> object.name().startsWith(SccRequest.GENERATED_PREFIX))
                .toList();
    }

    /** Those of them that RoleBindings of these names grant. */
    public List<LiveResource> grantedBy(Collection<String> bindings) {
        return bindings.stream()
                        .noneMatch(name -> name.startsWith(SccGrants.BINDING_PREFIX + SccRequest.GENERATED_PREFIX))
                ? List.of()
                : generated().stream()
                        .filter(object -> bindings.contains(bindingOf(object)))
                        .toList();
    }

    public static String bindingOf(LiveResource generated) {
        return SccGrants.BINDING_PREFIX + generated.name();
    }

    /** Whether to watch these kinds for the sweep. While nothing is generated, a rare look at the server is enough. */
    public boolean isWorthWatching(Predicate<ResourceKind> mayWatch) {
        if (isWatched() || !clock.instant().isBefore(nextLook)) {
            boolean found = (isWatched() || kinds().stream().allMatch(mayWatch))
                    && !generated().isEmpty();
            nextLook = found ? Instant.MIN : clock.instant().plus(LOOK_PERIOD);
            return found;
        }
        return false;
    }

    /** Sweeps if the caches can tell what is unused, and gives the number of generated SCCs that they hold. */
    public long sweepFromCaches(Consumer<Change> changes) {
        if (!isWatched()) {
            return 0;
        }
        if (demand.seesAllClasses()) {
            sweep(false, changes);
        }
        return generated().stream()
                .filter(object -> object.kind().is(Kinds.SCC))
                .count();
    }

    private boolean isWatched() {
        return kinds().stream().allMatch(reader::isCached);
    }

    /**
     * Deletes what no Profile asks for and no binding of ours grants, as one in an orphaned namespace may.
     *
     * @param evenKept whether to delete those that a release set aside, too
     */
    public void sweep(boolean evenKept, Consumer<Change> changes) {
        List<LiveResource> unasked = generated().stream()
                .filter(object -> (evenKept || !object.kept()) && !demand.isAsked(object.name()))
                .toList();
        Set<String> bindings = unasked.isEmpty() ? Set.of() : reader.names(Kinds.ROLE_BINDING);
        Batch.tryEach(unasked, object -> {
            if (!bindings.contains(bindingOf(object)) && !demand.isAsked(object.name()) && writer.delete(object)) {
                changes.accept(new Change(Change.Type.DELETED, object));
            }
        });
    }
}
