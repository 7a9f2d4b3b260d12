package org.kubeflow.profiles.controller;

import jakarta.inject.Singleton;
import java.time.Clock;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.Optional;
import org.jboss.logging.Logger;
import org.kubeflow.profiles.api.ApiException;
import org.kubeflow.profiles.api.Condition;
import org.kubeflow.profiles.api.Problem;
import org.kubeflow.profiles.api.Profile;
import org.kubeflow.profiles.api.ProfileStatus;
import org.kubeflow.profiles.api.WellKnown;
import org.kubeflow.profiles.apply.Change;
import org.kubeflow.profiles.apply.ProfileWriter;
import org.kubeflow.profiles.apply.StaleReadException;
import org.kubeflow.profiles.desired.Members;
import org.kubeflow.profiles.observability.OperatorMetrics;
import org.kubeflow.profiles.plan.LiveResource;
import org.kubeflow.profiles.plan.ProfilePlan;

/** Tells what a reconciliation did: status, Events, log lines and metrics. */
@Singleton
record Reporter(
        ProfileWriter profiles,
        Events events,
        ResidualAccessCheck residualAccess,
        OperatorMetrics metrics,
        ProfileStates states,
        Clock clock) {
    private static final Logger LOG = Logger.getLogger(Reporter.class);

    /**
     * @param drifted whether somebody else had changed one of the Profile's objects
     * @return the Profile as the server last answered; none when its status is still to be written
     */
    Optional<Profile> report(ReconcileResult result, boolean drifted) {
        Profile profile = result.initialProfile();
        reportChanges(result, drifted);
        metrics.reconciled(result.problems().stream().map(Problem::reason).toList());
        Optional<Profile> reported = result.isStale() ? Optional.empty() : writeStatus(result);

        // What there was before is in the first plan.
        result.plans().stream()
                .limit(1)
                .flatMap(plan -> plan.provision().stream())
                .filter(provision -> provision.placement().ours())
                .forEach(provision -> tellOfLostAccess(result, provision));
        result.provision()
                .ifPresent(provision ->
                        provision.leftToUser().forEach(message -> tell(profile, EventReason.OBJECT_EXISTS, message)));
        result.plan()
                .flatMap(ProfilePlan::cleanup)
                .filter(cleanup -> result.execution().complete())
                .ifPresent(cleanup -> {
                    tell(profile, EventReason.DEBOARDED, "The Profile is deleted, and " + cleanup.describe());
                    cleanup.consentWarning().ifPresent(warning -> tell(profile, EventReason.CONSENT_REMOVED, warning));
                    residualAccess.afterDeletion(profile, cleanup).forEach(warning -> tell(profile, warning));
                });
        return reported;
    }

    /** For the first step alone, which says nothing about readiness. */
    void reportRevocation(ReconcileResult result) {
        reportChanges(result, false);
        result.provision().ifPresent(provision -> tellOfResidualAccess(result, provision, List.of()));
    }

    private void reportChanges(ReconcileResult result, boolean drifted) {
        Profile profile = result.initialProfile();
        for (Change change : result.execution().changes()) {
            LOG.infof("Profile %s: %s", profile.name(), change.describe());
            metrics.changed(change, drifted && profile.ready());
        }
    }

    private Optional<Profile> writeStatus(ReconcileResult result) {
        if (result.plannedProfile().deleting() && result.succeeded()) {
            return Optional.of(result.execution().profile());
        }
        ProfileStatus status = Statuses.after(result, clock.instant());
        states.record(result, status);
        try {
            Profile written = profiles.writeStatus(result.execution().profile(), status);
            reportReadinessChange(result.initialProfile(), status.conditions().get(0));
            return Optional.of(written);
        } catch (ApiException e) {
            LOG.warnf("Profile %s: could not %s", result.initialProfile().name(), e.getMessage());
            return Optional.empty();
        } catch (StaleReadException e) {
            return Optional.empty();
        }
    }

    private void tellOfLostAccess(ReconcileResult result, ProfilePlan.Provision provision) {
        Profile profile = result.initialProfile();
        String former = provision.placement().annotation(WellKnown.OWNER);
        boolean edited = !former.isEmpty() && !former.equals(profile.ownerName());
        LiveResource namespace = result.execution().namespace();
        boolean stored = namespace != null
                && namespace.annotation(WellKnown.OWNER).equals(profile.ownerName())
                && result.execution().failures().stream()
                        .noneMatch(failure -> failure.action().name().equals(Members.OWNER_BINDING));
        boolean firstLook = profile.status().observedGeneration() != profile.generation();
        if (edited && stored && (firstLook || !profile.ready())) {
            metrics.ownerChanged();
            tell(
                    profile,
                    EventReason.OWNER_CHANGED,
                    "The owner is now " + profile.ownerName() + ", in place of " + former);
        }
        tellOfResidualAccess(result, provision, edited && firstLook ? List.of(former) : List.of());
    }

    private void tellOfResidualAccess(
            ReconcileResult result, ProfilePlan.Provision provision, List<String> formerOwners) {
        Profile profile = result.initialProfile();
        try {
            residualAccess
                    .afterEdit(profile, provision, result.execution().changes(), formerOwners)
                    .forEach(warning -> tell(profile, warning));
        } catch (ApiException e) {
            LOG.warnf(
                    "Profile %s: access may remain through others' bindings. Could not %s",
                    profile.name(), e.getMessage());
        }
    }

    /** Logs and raises an Event when Ready's reason changes, or when a new generation is still not ready. */
    private void reportReadinessChange(Profile before, Condition ready) {
        if (before.status()
                .condition(Condition.READY)
                .filter(old -> old.reason().equals(ready.reason())
                        && (ready.holds() || old.observedGeneration() == ready.observedGeneration()))
                .isPresent()) {
            return;
        }
        LOG.logf(
                ready.holds() ? Logger.Level.INFO : Logger.Level.WARN,
                "Profile %s: %s: %s",
                before.name(),
                ready.reason(),
                ready.message());
        events.raise(before, !ready.holds(), ready.reason(), ready.message(), before.resourceVersion());
        if (ready.holds() && before.status().namespaceUID().isEmpty()) {
            metrics.becameReady(Duration.between(Instant.parse(before.creationTimestamp()), clock.instant()));
        }
    }

    private void tell(Profile profile, ResidualAccessCheck.Warning warning) {
        tell(profile, warning.reason(), warning.message());
    }

    private void tell(Profile profile, EventReason reason, String message) {
        LOG.logf(reason.warning() ? Logger.Level.WARN : Logger.Level.INFO, "Profile %s: %s", profile.name(), message);
        events.raise(profile, reason.warning(), reason.text(), message, String.valueOf(profile.generation()));
    }
}
