package org.kubeflow.profiles.namespaces;

import com.fasterxml.jackson.databind.node.ObjectNode;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;
import org.kubeflow.profiles.api.DeletionPolicy;
import org.kubeflow.profiles.api.Kinds;
import org.kubeflow.profiles.api.Marks;
import org.kubeflow.profiles.api.Profile;
import org.kubeflow.profiles.apply.Difference;
import org.kubeflow.profiles.apply.KeyEdit;
import org.kubeflow.profiles.apply.Observed;
import org.kubeflow.profiles.config.Settings;
import org.kubeflow.profiles.desired.Desired;
import org.kubeflow.profiles.desired.Wanted;
import org.kubeflow.profiles.preflight.Intent;

/**
 * The Namespace object that a Profile should have.
 *
 * @param referenced whether it carries an ownerReference, which lets the garbage collector delete it
 */
public record WantedNamespace(
        Profile profile, Placement placement, Desired desired, Retention retention, boolean referenced, Ledger ledger) {
    public static WantedNamespace of(
            Profile profile,
            Placement placement,
            Desired desired,
            Retention retention,
            Settings settings,
            Ledger ledger) {
        return new WantedNamespace(
                profile,
                placement,
                desired,
                retention,
                settings.namespaces().ownerReference() && retention.policy() == DeletionPolicy.DELETE,
                ledger);
    }

    public WantedNamespace with(Ledger other) {
        return new WantedNamespace(profile, placement, desired, retention, referenced, other);
    }

    public Wanted wanted() {
        var wanted = new Wanted(Kinds.NAMESPACE, Kinds.NAMESPACE.newObject("", placement.name()), Wanted.Clash.REPORT);
        ObjectNode labels = wanted.metadata().putObject("labels").put(Marks.PROFILE, profile.name());
        desired.namespaceLabels().forEach((key, value) -> {
            if (!value.isEmpty()) {
                labels.put(key, value);
            }
        });
        ObjectNode annotations = wanted.metadata().putObject("annotations");
        desired.namespaceAnnotations().forEach(annotations::put);
        identity(profile, placement).forEach(annotations::put);
        retentionRecord(true).set().forEach(annotations::put);
        ledger.writeTo(annotations);
        if (referenced) {
            wanted.metadata().putArray("ownerReferences").add(Desired.ownerReference(profile));
        }
        return wanted;
    }

    /** The annotations that say whose namespace it is. */
    public static Map<String, String> identity(Profile profile, Placement placement) {
        Map<String, String> annotations = new TreeMap<>(Map.of(
                Marks.PROFILE_UID,
                profile.uid(),
                Marks.ORIGIN,
                placement.origin(),
                Marks.NAMESPACE_NAME,
                placement.name()));
        if (placement.createdByOperator(profile)) {
            annotations.put(Marks.CREATED_BY, Marks.OPERATOR);
        }
        return annotations;
    }

    /** @param policyKnown false while the class that may decide the policy is missing, which leaves the recorded one */
    public KeyEdit retentionRecord(boolean policyKnown) {
        KeyEdit record = KeyEdit.none();
        if (policyKnown) {
            record.set().put(Marks.DELETION_POLICY, retention.policy().text());
        }
        if (retention.byClass()) {
            record.set().put(Marks.RETAINED_BY_CLASS, "true");
        }
        if (LostFields.of(profile, placement)) {
            record.set().put(Marks.FIELDS_LOST, "true");
        } else {
            record.remove().add(Marks.FIELDS_LOST);
        }
        return record;
    }

    /** What an imported namespace had before is enforced while we want it, but is not ours to remove. */
    public Difference differenceFrom(Observed live) {
        Set<String> leftAlone = Marks.split(live.annotation(Marks.UNMANAGED_LABELS));
        leftAlone.removeIf(Marks::isOurs);
        leftAlone.addAll(desired.labelsLeftAlone());
        // A copy's record of the keys that we set speaks of another namespace.
        Set<String> disregarded =
                Ownership.isCopy(live) ? Set.of(Marks.MANAGED_LABELS, Marks.MANAGED_ANNOTATIONS) : Set.of();
        Difference difference = Difference.between(
                wanted(), live.withoutAnnotations(disregarded), new Difference.Terms(placement.created(), leftAlone));
        disregarded.stream()
                .filter(key -> live.annotations().containsKey(key)
                        && !difference.annotations().set().containsKey(key))
                .forEach(difference.annotations().remove()::add);
        desired.namespaceLabels().forEach((key, value) -> {
            if (value.isEmpty() && live.labels().containsKey(key) && !leftAlone.contains(key)) {
                difference.labels().remove().add(key);
            }
        });
        return difference;
    }

    /** Whether all that is left to write is the operator's own records, which a suspension does not hold back. */
    public boolean lacksOnlyRecords() {
        if (placement.live() == null) {
            return false;
        }
        Difference difference = differenceFrom(placement.live());
        Set<String> records = Set.of(
                Marks.DELETION_POLICY,
                Marks.NAMESPACE_NAME,
                Marks.FIELDS_LOST,
                Marks.RETAINED_BY_CLASS,
                Marks.MANAGED_LABELS);
        difference.annotations().set().keySet().removeAll(records);
        difference.annotations().remove().removeAll(records);
        return difference.isEmpty();
    }

    public boolean isInPlace() {
        return placement.live() != null && differenceFrom(placement.live()).isEmpty();
    }

    /** What making or changing it, and later deleting it, takes. */
    public List<Intent> intents() {
        Observed live = placement.live();
        List<String> verbs = new ArrayList<>(List.of("get", "patch"));
        if (retention.policy() == DeletionPolicy.DELETE) {
            verbs.add("delete");
        }
        if (placement.standing() == Placement.Standing.TO_CREATE) {
            verbs.add("create");
        }
        var onNamespace = new Intent(
                Kinds.NAMESPACE,
                wanted().object(),
                verbs,
                live != null,
                live != null && differenceFrom(live).reference(),
                true,
                true);
        return placement.standing() == Placement.Standing.TO_REQUEST
                ? List.of(onNamespace, Intent.on(Kinds.PROJECT_REQUEST, "", "", "create"))
                : List.of(onNamespace);
    }
}
