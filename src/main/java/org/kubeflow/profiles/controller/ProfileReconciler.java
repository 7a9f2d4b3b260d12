package org.kubeflow.profiles.controller;

import io.javaoperatorsdk.operator.api.reconciler.Context;
import io.javaoperatorsdk.operator.api.reconciler.ControllerConfiguration;
import io.javaoperatorsdk.operator.api.reconciler.EventSourceContext;
import io.javaoperatorsdk.operator.api.reconciler.Reconciler;
import io.javaoperatorsdk.operator.api.reconciler.UpdateControl;
import io.javaoperatorsdk.operator.processing.event.source.EventSource;
import jakarta.inject.Singleton;
import java.util.List;
import java.util.Optional;
import org.jboss.logging.Logger;
import org.kubeflow.profiles.api.Marks;
import org.kubeflow.profiles.api.Problem;
import org.kubeflow.profiles.api.Profile;
import org.kubeflow.profiles.api.Reason;
import org.kubeflow.profiles.apply.ProfileResource;
import org.kubeflow.profiles.apply.ProfileStore;
import org.kubeflow.profiles.platform.Transport;

/** One pass over one Profile: assess, provision or protect, report, and say when to look again. */
@Singleton
@ControllerConfiguration(name = "profile")
public class ProfileReconciler implements Reconciler<ProfileResource> {
    private static final Logger LOG = Logger.getLogger(ProfileReconciler.class);

    private final ProfileStore store;
    private final FirstFill firstFill;
    private final Triggers triggers;
    private final Transport transport;
    private final Assessor assessor;
    private final Provisioner provisioner;
    private final Finalization finalization;
    private final Reporter reporter;
    private final FollowUp followUp;
    private final CrdGuard guard;

    ProfileReconciler(
            ProfileStore store,
            FirstFill firstFill,
            Triggers triggers,
            Transport transport,
            Assessor assessor,
            Provisioner provisioner,
            Finalization finalization,
            Reporter reporter,
            FollowUp followUp,
            CrdGuard guard) {
        this.guard = guard;
        this.store = store;
        this.firstFill = firstFill;
        this.triggers = triggers;
        this.transport = transport;
        this.assessor = assessor;
        this.provisioner = provisioner;
        this.finalization = finalization;
        this.reporter = reporter;
        this.followUp = followUp;
    }

    @Override
    public List<EventSource<?, ProfileResource>> prepareEventSources(EventSourceContext<ProfileResource> context) {
        return List.of(triggers);
    }

    @Override
    public UpdateControl<ProfileResource> reconcile(ProfileResource resource, Context<ProfileResource> context) {
        firstFill.await();
        String name = resource.getMetadata().getName();
        boolean disturbed = triggers.begin(name);
        UpdateControl<ProfileResource> control = UpdateControl.noUpdate();
        try {
            Optional<Profile> profile = store.latest(name);
            if (profile.isEmpty()) {
                followUp.gone(name);
            } else if (transport.mayWrite()) {
                Pass pass = confirmed(profile.get());
                if (pass.succeeded()) {
                    run(pass);
                }
                followUp.explainRefusal(pass);
                reporter.report(pass, disturbed);
                followUp.next(pass).ifPresent(control::rescheduleAfter);
            }
            return control;
        } finally {
            triggers.finished(name);
        }
    }

    /** A Profile that cannot be confirmed gets no status either, which would replace the evidence. */
    private Pass confirmed(Profile cached) {
        var unconfirmed = new Pass(cached);
        unconfirmed.attempt(() -> unconfirmed.profile = guard.confirm(cached));
        if (unconfirmed.succeeded()) {
            return new Pass(unconfirmed.profile);
        }
        unconfirmed.problems.forEach(problem -> LOG.warnf("Profile %s: %s", cached.name(), problem.message()));
        unconfirmed.outdated = true;
        return unconfirmed;
    }

    private void run(Pass pass) {
        try {
            if (!pass.before.deleting()) {
                keepRight(pass);
            } else if (pass.before.finalizers().contains(Marks.FINALIZER)) {
                pass.attempt(() -> finalization
                        .finish(pass.before, pass.changes::add)
                        .ifPresent(result -> reporter.finalized(pass, result)));
            }
        } catch (RuntimeException e) {
            LOG.errorf(e, "Profile %s: unexpected failure", pass.before.name());
            pass.problems.add(new Problem(
                    Reason.APPLY_FAILED,
                    "The operator failed unexpectedly, and its log has the details: "
                            + e.getClass().getSimpleName()));
        }
    }

    private void keepRight(Pass pass) {
        pass.attempt(() -> pass.assessment = assessor.assess(pass.before));
        Assessment assessment = pass.assessment;
        if (assessment == null) {
            pass.attempt(() ->
                    assessor.assessAccessOnly(pass.before).ifPresent(fallback -> provisioner.protect(fallback, pass)));
            return;
        }
        pass.namespace = assessment.placement().ours() ? assessment.placement().live() : null;
        pass.problems.addAll(assessment.problems());
        pass.addGaps(assessment.gaps());
        if (assessment.blocked()) {
            // The classes came into view just after they were looked for.
            pass.outdated |= pass.problems.isEmpty();
        } else if (!pass.before.spec().suspend()) {
            pass.attempt(() -> provisioner.provision(assessment, pass));
        } else if (!assessment.nothingToWrite()) {
            pass.problems.add(new Problem(
                    Reason.SUSPENDED, "There are changes to make, which wait until spec.suspend is removed"));
        }
        if (!pass.succeeded() || pass.before.spec().suspend()) {
            provisioner.protect(assessment, pass);
        }
        pass.problems.addAll(assessment.desired().complaints());
    }
}
