package org.kubeflow.profiles.plan;

import java.time.Instant;
import java.time.temporal.ChronoUnit;
import java.util.Collection;
import java.util.Optional;
import org.kubeflow.profiles.api.DeletionPolicy;
import org.kubeflow.profiles.api.Kinds;
import org.kubeflow.profiles.api.Profile;
import org.kubeflow.profiles.api.ProfileClass;
import org.kubeflow.profiles.api.WellKnown;
import org.kubeflow.profiles.plan.NamespaceCleanup.Disposition;

/** Decides what becomes of the namespace of a deleted Profile. */
record NamespaceFate(ClusterView view) {
    static final String MAYBE_ORPHANED = "an object without its owner reference may be the trace of an orphan deletion";

    ProfilePlan.Cleanup decide(
            ResourceOwnership ownership,
            Placement placement,
            LiveResource namespace,
            OrphanDetection.Evidence evidence) {
        OrphanDetection.Evidence orphaning = weigh(evidence, ownership.profile(), placement);
        Profile profile = FormerTerms.of(ownership.profile(), placement).applyTo(ownership.profile());
        Optional<Instant> deadline = PendingDeletion.deadlineOf(namespace);
        if (deadline.isPresent() && profile.spec().deletionPolicy() != DeletionPolicy.RETAIN) {
            // An earlier attempt has decided, and has since taken the references off the objects.
            return new ProfilePlan.Cleanup(namespace, Disposition.DELAY, "", deadline.get());
        }
        if (orphaning == OrphanDetection.Evidence.CLEAR || wasDeletedByUninstall(profile)) {
            return new ProfilePlan.Cleanup(namespace, Disposition.ORPHAN, "");
        }
        Optional<Collection<ProfileClass>> classes = new Reads().attempt(view::classes);
        ProfileClass chosen =
                classes.flatMap(all -> ProfileClass.chosenBy(profile, all)).orElse(null);
        boolean classKnown = classes.isPresent()
                && (chosen != null || profile.spec().className().isEmpty());
        if (Retention.of(profile, placement, chosen, view.settings()).policy() == DeletionPolicy.RETAIN
                && !LostFields.of(profile, placement)) {
            return new ProfilePlan.Cleanup(namespace, Disposition.RELEASE, "");
        }
        String doubt = Retention.doubtAtDeletion(profile, placement, classKnown, view.settings())
                .or(() -> Optional.of(MAYBE_ORPHANED).filter(text -> orphaning == OrphanDetection.Evidence.SOME))
                .or(() -> Optional.of("it was released before")
                        .filter(text -> namespace.annotations().containsKey(WellKnown.FORMER_OWNER)))
                .orElse("");
        boolean deletes = doubt.isEmpty()
                && Retention.atDeletion(profile, placement, chosen, classKnown, view.settings())
                        == DeletionPolicy.DELETE;
        if (deletes && view.settings().delaysDeletion() && !namespace.deleting()) {
            // Rounded up to a second.
            return new ProfilePlan.Cleanup(
                    namespace,
                    Disposition.DELAY,
                    "",
                    view.now()
                            .plus(view.settings().deletionDelay())
                            .plusMillis(999)
                            .truncatedTo(ChronoUnit.SECONDS));
        }
        return new ProfilePlan.Cleanup(namespace, deletes ? Disposition.DELETE : Disposition.RELEASE, doubt);
    }

    /** A tenant may strip the objects during a deletion, and an earlier attempt may have deleted the stripped one. */
    private OrphanDetection.Evidence weigh(OrphanDetection.Evidence evidence, Profile profile, Placement placement) {
        if (profile.finalizers().contains("orphan")) {
            return evidence;
        }
        if (placement.annotation(WellKnown.MAYBE_ORPHANED).equals(profile.uid())) {
            return OrphanDetection.Evidence.SOME;
        }
        if (evidence == OrphanDetection.Evidence.NONE || !view.sawPlainDeletion(profile)) {
            return evidence;
        }
        // A delayed deletion takes the references off, and they return only once the next Profile is provisioned.
        return view.settings().delaysDeletion() && !profile.status().accessGranted()
                ? OrphanDetection.Evidence.NONE
                : OrphanDetection.Evidence.SOME;
    }

    /**
     * A CRD whose own finalizer was cleared leaves its half-deleted Profiles in storage, and they come back with the
     * next install. Such a Profile was deleted before its CRD was made.
     */
    private boolean wasDeletedByUninstall(Profile profile) {
        Optional<String> installed = view.read(Kinds.CRD, "", Kinds.PROFILE_CRD)
                .map(crd -> crd.path("metadata"))
                .filter(metadata -> !metadata.has("deletionTimestamp"))
                .map(metadata -> metadata.path("creationTimestamp").asText());
        if (installed.isEmpty()) {
            return true;
        }
        // The server writes every timestamp in UTC and at one length, so they compare as text.
        // They count whole seconds, and a tie keeps the namespace.
        return profile.creationTimestamp().compareTo(installed.get()) <= 0
                && view.read(Kinds.PROFILE, "", profile.name())
                        .map(now -> now.at("/metadata/deletionTimestamp").asText())
                        .filter(deleted -> deleted.isEmpty() || deleted.compareTo(installed.get()) > 0)
                        .isEmpty();
    }
}
