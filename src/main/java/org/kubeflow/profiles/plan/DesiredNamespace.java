package org.kubeflow.profiles.plan;

import com.fasterxml.jackson.databind.node.ObjectNode;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;
import java.util.TreeSet;
import java.util.stream.Stream;
import org.kubeflow.profiles.api.DeletionPolicy;
import org.kubeflow.profiles.api.Kinds;
import org.kubeflow.profiles.api.Profile;
import org.kubeflow.profiles.api.WellKnown;
import org.kubeflow.profiles.desired.DesiredResource;
import org.kubeflow.profiles.desired.DesiredState;
import org.kubeflow.profiles.desired.NetworkIsolation;

/**
 * The Namespace object that a Profile should have.
 *
 * @param policyKnown false while the class that may decide the deletion policy is missing, which leaves the recorded one
 * @param mayBeCollected whether the settings let the garbage collector delete a namespace whose policy is Delete
 * @param commitments the annotations that record what is about to be done, and so are written only with the whole
 */
public record DesiredNamespace(
        Profile profile,
        Placement placement,
        DesiredState desired,
        Retention retention,
        boolean policyKnown,
        boolean mayBeCollected,
        NamespaceInventory inventory,
        Map<String, String> commitments) {
    /** The annotations that are the operator's own records, and that a suspension does not hold back. */
    private static final Set<String> RECORDS = Set.of(
            WellKnown.DELETION_POLICY,
            WellKnown.NAMESPACE_NAME,
            WellKnown.FIELDS_LOST,
            WellKnown.RETAINED_BY_CLASS,
            WellKnown.CLASS_ACCESS,
            WellKnown.LAST_VALID + NetworkIsolation.POLICY,
            WellKnown.MANAGED_LABELS);

    public DesiredNamespace with(NamespaceInventory other) {
        return new DesiredNamespace(
                profile, placement, desired, retention, policyKnown, mayBeCollected, other, commitments);
    }

    /** @param record empty for none */
    DesiredNamespace committedTo(String annotation, String record) {
        return record.isEmpty()
                ? this
                : new DesiredNamespace(
                        profile,
                        placement,
                        desired,
                        retention,
                        policyKnown,
                        mayBeCollected,
                        inventory,
                        new KeyEdit(Map.of(annotation, record), Set.of()).appliedTo(commitments));
    }

    public DesiredResource resource() {
        var resource = new DesiredResource(
                Kinds.NAMESPACE, Kinds.NAMESPACE.newObject("", placement.name()), DesiredResource.Clash.REPORT);
        ObjectNode labels = resource.metadata().putObject("labels").put(WellKnown.PROFILE, profile.name());
        ObjectNode annotations = resource.metadata().putObject("annotations");
        LiveResource live = placement.live();
        if (live != null && desired.unresolved().namespaceMetadata()) {
            keep(WellKnown.MANAGED_LABELS, live.labels(), labels);
            keep(WellKnown.MANAGED_ANNOTATIONS, live.annotations(), annotations);
        }
        desired.namespaceLabels().forEach(labels::put);
        desired.namespaceLabels().entrySet().stream()
                .filter(label -> label.getValue().isEmpty())
                .forEach(label -> labels.remove(label.getKey()));
        Stream.of(desired.namespaceAnnotations(), identity(profile, placement), records(), commitments)
                .forEach(some -> some.forEach(annotations::put));
        if (isReferenced()) {
            resource.metadata().putArray("ownerReferences").add(DesiredState.ownerReference(profile));
        }
        return resource;
    }

    /** What an imported namespace had before is enforced while we desire it, but is not ours to remove. */
    public Difference differenceFrom(LiveResource live) {
        Set<String> leftAlone = WellKnown.split(live.annotation(WellKnown.UNMANAGED_LABELS));
        leftAlone.removeIf(WellKnown::isOurs);
        leftAlone.addAll(desired.labelsLeftAlone());
        // A copy's record of the keys that we set speaks of another namespace, and an import's of an earlier Profile.
        Set<String> disregarded = NamespaceOwnership.isCopy(live) || ImportSurvey.isByCommand(profile, placement)
                ? Set.of(WellKnown.MANAGED_LABELS, WellKnown.MANAGED_ANNOTATIONS)
                : Set.of();
        Difference difference = Difference.between(
                resource(), live.withoutAnnotations(disregarded), new Difference.Terms(placement.created(), leftAlone));
        disregarded.stream()
                .filter(key -> live.annotations().containsKey(key)
                        && !difference.annotations().set().containsKey(key))
                .forEach(difference.annotations().remove()::add);
        if (!contributorsOf(placement).isEmpty()) {
            // Only kfam writes this one.
            difference.annotations().remove().remove(WellKnown.CONTRIBUTORS);
        }
        // Git would put a consent back for ever. One by UID is a command's, and goes with the import.
        if (placement.ours() || live.annotation(WellKnown.IMPORT).equals(profile.name())) {
            difference.annotations().remove().remove(WellKnown.IMPORT);
        }
        desired.namespaceLabels().forEach((key, value) -> {
            if (value.isEmpty() && live.labels().containsKey(key) && !leftAlone.contains(key)) {
                difference.labels().remove().add(key);
            }
        });
        return difference;
    }

    /** None on a namespace that no Profile has had, where the annotation was not ours. */
    static String contributorsOf(Placement placement) {
        LiveResource live = placement.live();
        return live != null && (placement.ours() || live.labels().containsKey(WellKnown.PROFILE))
                ? placement.annotation(WellKnown.CONTRIBUTORS)
                : "";
    }

    boolean differsInMoreThanRecords(LiveResource live) {
        Difference difference = differenceFrom(live);
        difference.annotations().set().keySet().removeAll(RECORDS);
        difference.annotations().remove().removeAll(RECORDS);
        return !difference.isEmpty();
    }

    /** The least that keeps the data safe, for a namespace that cannot be updated in full. */
    Difference protection(LiveResource live) {
        Difference difference = isCollectableThoughRetained(live)
                ? outOfCollectorsReach(profile, placement, live)
                : Difference.ofAnnotations(KeyEdit.none());
        var records = new KeyEdit(records(), new TreeSet<>(Set.of(WellKnown.FIELDS_LOST)));
        records.set().put(WellKnown.NAMESPACE_NAME, live.name());
        records.remove().removeAll(records.set().keySet());
        KeyEdit needed = records.neededOn(live.annotations());
        difference.annotations().set().putAll(needed.set());
        difference.annotations().remove().addAll(needed.remove());
        return difference;
    }

    boolean isCollectableThoughRetained(LiveResource live) {
        return live.reference() != null && retention.policy() == DeletionPolicy.RETAIN;
    }

    /** Swaps Kubeflow's owner reference for our label and annotations. */
    static Difference outOfCollectorsReach(Profile profile, Placement placement, LiveResource live) {
        Difference difference = Difference.unreferencing(live);
        difference.labels().set().put(WellKnown.PROFILE, profile.name());
        difference.annotations().set().putAll(identity(profile, placement));
        return difference;
    }

    /** What making or changing it, and later deleting it, takes. */
    public List<Operation> operations() {
        LiveResource live = placement.live();
        List<String> verbs = new ArrayList<>(List.of("get", "patch"));
        if (retention.policy() == DeletionPolicy.DELETE) {
            verbs.add("delete");
        }
        if (placement.state() == Placement.State.TO_CREATE) {
            verbs.add("create");
        }
        var onNamespace = new Operation(
                Kinds.NAMESPACE,
                resource().object(),
                verbs,
                live != null,
                live != null && differenceFrom(live).reference(),
                true,
                true);
        return placement.state() == Placement.State.TO_REQUEST
                ? List.of(onNamespace, Operation.on(Kinds.PROJECT_REQUEST, "", "", "create"))
                : List.of(onNamespace);
    }

    private boolean isReferenced() {
        return mayBeCollected
                && retention.policy() == DeletionPolicy.DELETE
                && DeletionPolicy.DELETE.text().equals(records().get(WellKnown.DELETION_POLICY));
    }

    /** The annotations that say whose namespace it is. */
    private static Map<String, String> identity(Profile profile, Placement placement) {
        Map<String, String> annotations = new TreeMap<>(Map.of(
                WellKnown.PROFILE_UID,
                profile.uid(),
                WellKnown.ORIGIN,
                placement.origin(),
                WellKnown.NAMESPACE_NAME,
                placement.name()));
        if (placement.createdByOperator(profile)) {
            annotations.put(WellKnown.CREATED_BY, WellKnown.OPERATOR);
        }
        return annotations;
    }

    private Map<String, String> records() {
        Map<String, String> records = inventory.annotations();
        records.put(
                WellKnown.DELETION_POLICY,
                policyKnown ? retention.policy().text() : placement.annotation(WellKnown.DELETION_POLICY));
        records.put(WellKnown.RETAINED_BY_CLASS, retention.byClass() ? "true" : "");
        records.put(WellKnown.FIELDS_LOST, LostFields.of(profile, placement) ? "true" : "");
        records.values().removeIf(String::isEmpty);
        return records;
    }

    private void keep(String record, Map<String, String> live, ObjectNode desiredKeys) {
        WellKnown.split(placement.annotation(record)).stream()
                .filter(live::containsKey)
                .forEach(key -> desiredKeys.put(key, live.get(key)));
    }
}
