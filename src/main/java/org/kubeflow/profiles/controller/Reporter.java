package org.kubeflow.profiles.controller;

import jakarta.inject.Singleton;
import java.time.Duration;
import java.time.Instant;
import java.util.Optional;
import org.jboss.logging.Logger;
import org.kubeflow.profiles.api.Condition;
import org.kubeflow.profiles.api.Marks;
import org.kubeflow.profiles.api.Profile;
import org.kubeflow.profiles.api.ProfileStatus;
import org.kubeflow.profiles.apply.Change;
import org.kubeflow.profiles.namespaces.Deboarder;
import org.kubeflow.profiles.observability.OperatorMetrics;

/** Tells what a pass did: status, Events, log lines and metrics. */
@Singleton
class Reporter {
    private static final Logger LOG = Logger.getLogger(Reporter.class);

    private final ProfileWriter profileWriter;
    private final Events events;
    private final Leftovers leftovers;
    private final OperatorMetrics metrics;
    private final ProfileStates states;

    Reporter(
            ProfileWriter profileWriter,
            Events events,
            Leftovers leftovers,
            OperatorMetrics metrics,
            ProfileStates states) {
        this.profileWriter = profileWriter;
        this.events = events;
        this.leftovers = leftovers;
        this.metrics = metrics;
        this.states = states;
    }

    /** @param disturbed whether somebody else had changed one of the Profile's objects */
    void report(Pass pass, boolean disturbed) {
        Profile before = pass.before;
        for (Change change : pass.changes) {
            LOG.infof("Profile %s: %s", before.name(), change.describe());
            metrics.changed(change, disturbed && before.ready());
        }
        if (!pass.outdated && !(before.deleting() && pass.succeeded())) {
            ProfileStatus status = Statuses.after(pass, Instant.now());
            states.record(pass, status);
            pass.attempt(() -> {
                pass.profile = profileWriter.writeStatus(pass.profile, status);
                announce(before, status.conditions().get(0));
            });
        }
        Assessment assessment = pass.assessment;
        if (assessment != null && assessment.placement().ours()) {
            leftovers.afterPluginChange(pass, assessment);
            pass.attempt(() -> leftovers.afterContributorsLeft(pass, assessment));
            String former = assessment.placement().annotation(Marks.OWNER);
            if (!former.isEmpty()
                    && !former.equals(before.ownerName())
                    && before.status().observedGeneration() != before.generation()) {
                metrics.ownerChanged();
                tell(
                        pass,
                        EventReason.OWNER_CHANGED,
                        "The owner is now " + before.ownerName() + ", in place of " + former);
                pass.attempt(() ->
                        leftovers.afterOwnerChange(pass, assessment.placement().name(), former));
            }
        }
        pass.warnings.forEach(warning -> tell(pass, warning.getKey(), warning.getValue()));
    }

    void finalized(Pass pass, Finalization.Result result) {
        tell(pass, EventReason.DEBOARDED, "The Profile is deleted, and " + result.describe());
        if (result.way() == Deboarder.Way.DELETE || result.way() == Deboarder.Way.RELEASE) {
            leftovers.afterDeletion(pass, result.namespace());
        }
    }

    /** Speaks when readiness changes, and not for each new wording of the same trouble. */
    private void announce(Profile before, Condition ready) {
        Optional<Condition> earlier = before.status().condition(Condition.READY);
        if (earlier.filter(old -> old.reason().equals(ready.reason())
                        && (ready.holds() || old.observedGeneration() == ready.observedGeneration()))
                .isPresent()) {
            return;
        }
        LOG.logf(
                ready.holds() ? Logger.Level.INFO : Logger.Level.WARN,
                "Profile %s: %s: %s",
                before.name(),
                ready.reason(),
                oneLine(ready.message()));
        events.raise(before, !ready.holds(), ready.reason(), ready.message(), before.resourceVersion());
        if (ready.holds() && before.status().namespaceUID().isEmpty()) {
            metrics.becameReady(Duration.between(Instant.parse(before.creationTimestamp()), Instant.now()));
        }
    }

    private void tell(Pass pass, EventReason reason, String message) {
        LOG.logf(
                reason.warning() ? Logger.Level.WARN : Logger.Level.INFO,
                "Profile %s: %s",
                pass.before.name(),
                oneLine(message));
        events.raise(pass.before, reason.warning(), reason.text(), message, String.valueOf(pass.before.generation()));
    }

    /** Users' text must not forge log lines. */
    private static String oneLine(String message) {
        return message.replaceAll("\\p{Cntrl}+", " ");
    }
}
