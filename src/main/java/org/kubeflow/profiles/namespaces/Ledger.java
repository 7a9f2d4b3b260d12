package org.kubeflow.profiles.namespaces;

import com.fasterxml.jackson.databind.node.ObjectNode;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.TreeSet;
import java.util.stream.Collectors;
import org.kubeflow.profiles.api.Marks;
import org.kubeflow.profiles.api.ResourceKind;
import org.kubeflow.profiles.apply.Inventory;
import org.kubeflow.profiles.desired.Desired;
import org.kubeflow.profiles.desired.Wanted;
import org.kubeflow.profiles.platform.Discovery;

/**
 * What a Namespace's annotations remember about its content. It is written before the objects that it speaks of, and
 * the namespace's users cannot edit it.
 *
 * @param kinds beyond the basic ones, those that may have objects of ours here, as {@code apiVersion/Kind}
 * @param defaultClass the class that the Profile got by default, so that its deletion is not mistaken for "no class"
 */
public record Ledger(Set<String> kinds, Set<String> createdOnce, String defaultClass, boolean requesterRemoved) {
    public static Ledger of(Placement placement) {
        if (placement.live() == null
                || !(placement.ours() || placement.live().labels().containsKey(Marks.PROFILE))) {
            return new Ledger(Set.of(), Set.of(), "", false);
        }
        return new Ledger(
                Marks.split(placement.annotation(Marks.KINDS)),
                Marks.split(placement.annotation(Marks.CREATED_ONCE)),
                placement.annotation(Marks.DEFAULT_CLASS),
                !placement.annotation(Marks.REQUESTER_REMOVED).isEmpty());
    }

    /** While the desired objects are being written, and the former ones pruned. */
    public Ledger during(Desired desired, String chosenByDefault) {
        Set<String> both = new TreeSet<>(kinds);
        both.addAll(kindsOf(desired));
        return new Ledger(both, createdOnce, chosenByDefault, requesterRemoved);
    }

    /** Once all that is done. */
    public Ledger after(Desired desired) {
        return new Ledger(
                kindsOf(desired),
                desired.objects().stream()
                        .filter(Wanted::once)
                        .map(Wanted::onceKey)
                        .collect(Collectors.toCollection(TreeSet::new)),
                defaultClass,
                requesterRemoved);
    }

    public Ledger withRequesterRemoved() {
        return new Ledger(kinds, createdOnce, defaultClass, true);
    }

    /** A kind that is no longer served has no objects left. */
    public List<ResourceKind> servedKinds(Discovery discovery) {
        return kinds.stream()
                .flatMap(entry -> served(entry, discovery).stream())
                .toList();
    }

    static Optional<ResourceKind> served(String entry, Discovery discovery) {
        int slash = entry.lastIndexOf('/');
        return discovery
                .findInAnyVersion(entry.substring(0, Math.max(slash, 0)), entry.substring(slash + 1))
                .filter(ResourceKind::namespaced);
    }

    void writeTo(ObjectNode annotations) {
        Map.of(
                        Marks.KINDS,
                        String.join(",", kinds),
                        Marks.CREATED_ONCE,
                        String.join(",", createdOnce),
                        Marks.DEFAULT_CLASS,
                        defaultClass,
                        Marks.REQUESTER_REMOVED,
                        requesterRemoved ? "true" : "")
                .forEach((key, value) -> {
                    if (!value.isEmpty()) {
                        annotations.put(key, value);
                    }
                });
    }

    private static Set<String> kindsOf(Desired desired) {
        return desired.objects().stream()
                .map(Wanted::kind)
                .filter(kind -> !Inventory.isBasic(kind))
                .map(kind -> kind.apiVersion() + "/" + kind.kind())
                .collect(Collectors.toCollection(TreeSet::new));
    }
}
