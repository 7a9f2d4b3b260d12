package org.kubeflow.profiles.namespaces;

import com.fasterxml.jackson.databind.node.ObjectNode;
import java.util.ArrayList;
import java.util.List;
import java.util.Set;
import org.kubeflow.profiles.api.DeletionPolicy;
import org.kubeflow.profiles.api.Kinds;
import org.kubeflow.profiles.api.Marks;
import org.kubeflow.profiles.api.Profile;
import org.kubeflow.profiles.apply.Difference;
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
        annotations.put(Marks.PROFILE_UID, profile.uid()).put(Marks.ORIGIN, placement.origin());
        if (retention.byClass()) {
            annotations.put(Marks.RETAINED_BY_CLASS, "true");
        }
        ledger.writeTo(annotations);
        if (referenced) {
            wanted.metadata().putArray("ownerReferences").add(Desired.ownerReference(profile));
        }
        return wanted;
    }

    /** What an imported namespace had before is enforced while we want it, but is not ours to remove. */
    public Difference differenceFrom(Observed live) {
        Set<String> leftAlone = Marks.split(live.annotation(Marks.UNMANAGED_LABELS));
        leftAlone.removeIf(Marks::isOurs);
        Difference difference =
                Difference.between(wanted(), live, new Difference.Terms(placement.created(), leftAlone));
        desired.namespaceLabels().forEach((key, value) -> {
            if (value.isEmpty() && live.labels().containsKey(key) && !leftAlone.contains(key)) {
                difference.labels().remove().add(key);
            }
        });
        return difference;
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
