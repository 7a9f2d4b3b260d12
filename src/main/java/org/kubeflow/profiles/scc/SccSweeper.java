package org.kubeflow.profiles.scc;

import jakarta.inject.Singleton;
import java.util.List;
import java.util.Set;
import java.util.function.Consumer;
import java.util.function.Predicate;
import org.kubeflow.profiles.api.Kinds;
import org.kubeflow.profiles.api.Marks;
import org.kubeflow.profiles.api.ResourceKind;
import org.kubeflow.profiles.api.SccRequest;
import org.kubeflow.profiles.apply.Batch;
import org.kubeflow.profiles.apply.Change;
import org.kubeflow.profiles.apply.Difference;
import org.kubeflow.profiles.apply.Inventory;
import org.kubeflow.profiles.apply.KeyEdit;
import org.kubeflow.profiles.apply.Observed;
import org.kubeflow.profiles.apply.Writer;
import org.kubeflow.profiles.desired.SccGrants;
import org.kubeflow.profiles.platform.Discovery;

/**
 * Removes the generated SCCs, and their ClusterRoles, that nobody uses. It goes by what exists and counts nothing, so
 * a kill between any two writes leaves nothing for good.
 */
@Singleton
public class SccSweeper {
    private final Discovery discovery;

    private final Inventory inventory;
    private final Writer writer;

    public SccSweeper(Discovery discovery, Inventory inventory, Writer writer) {
        this.discovery = discovery;
        this.inventory = inventory;
        this.writer = writer;
    }

    /** The roles come first, since nobody can use an SCC without one. They also outlive the SCC API, if that goes. */
    public List<ResourceKind> kinds() {
        return discovery.serves(Kinds.SCC) ? List.of(Kinds.CLUSTER_ROLE, Kinds.SCC) : List.of(Kinds.CLUSTER_ROLE);
    }

    public List<Observed> generated() {
        return kinds().stream()
                .flatMap(kind -> inventory.shared(kind).stream())
                .filter(object -> object.name().startsWith(SccRequest.GENERATED_PREFIX))
                .toList();
    }

    /**
     * An SCC stays while a Profile asks for it, or a binding of ours names it, as in a namespace that was orphaned.
     *
     * @param asked whether a living Profile asks for the SCC of this name
     * @param evenKept whether to remove those that {@link #keep} set aside, too
     */
    public void sweep(Predicate<String> asked, boolean evenKept, Consumer<Change> changes) {
        List<Observed> unasked = generated().stream()
                .filter(object -> (evenKept || !object.kept()) && !asked.test(object.name()))
                .toList();
        Set<String> bindings = unasked.isEmpty() ? Set.of() : inventory.names(Kinds.ROLE_BINDING);
        Batch.tryEach(unasked, object -> {
            if (!bindings.contains(SccGrants.BINDING_PREFIX + object.name())
                    && !asked.test(object.name())
                    && writer.delete(object)) {
                changes.accept(new Change(Change.Action.DELETED, object));
            }
        });
    }

    /** Sets SCCs aside for namespaces whose bindings are about to lose our marks and must go on working. */
    public void keep(Predicate<String> names) {
        generated().stream()
                .filter(object -> names.test(object.name()) && !object.kept())
                .forEach(object -> writer.edit(object, live -> {
                    KeyEdit annotations = KeyEdit.none();
                    annotations.set().put(Marks.KEEP, "true");
                    return Difference.ofAnnotations(annotations);
                }));
    }
}
