package org.kubeflow.profiles.controller;

import io.javaoperatorsdk.operator.api.reconciler.Context;
import io.javaoperatorsdk.operator.api.reconciler.ControllerConfiguration;
import io.javaoperatorsdk.operator.api.reconciler.EventSourceContext;
import io.javaoperatorsdk.operator.api.reconciler.Reconciler;
import io.javaoperatorsdk.operator.api.reconciler.UpdateControl;
import io.javaoperatorsdk.operator.processing.event.source.EventSource;
import jakarta.inject.Singleton;
import java.time.Duration;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import org.jboss.logging.Logger;
import org.kubeflow.profiles.api.ApiException;
import org.kubeflow.profiles.api.Profile;
import org.kubeflow.profiles.cache.GroupCatalog;
import org.kubeflow.profiles.cache.ProfileResource;
import org.kubeflow.profiles.cache.ProfileStore;
import org.kubeflow.profiles.kube.Transport;

/** The SDK's entry: reconciles one Profile, reports the result, and says when to look again. */
@Singleton
@ControllerConfiguration(name = ProfileReconciler.NAME)
public class ProfileReconciler implements Reconciler<ProfileResource> {
    public static final String NAME = "profile";

    private static final Logger LOG = Logger.getLogger(ProfileReconciler.class);
    private static final Duration AFTER_A_FAILED_READ = Duration.ofSeconds(2);

    private final ProfileStore store;
    private final GroupCatalog groups;
    private final ReconcileQueue queue;
    private final Transport transport;
    private final Reconciliation reconciliation;
    private final Reporter reporter;
    private final PendingRevocations revocations;
    private final RequeuePolicy requeuePolicy;

    ProfileReconciler(
            ProfileStore store,
            GroupCatalog groups,
            ReconcileQueue queue,
            Transport transport,
            Reconciliation reconciliation,
            Reporter reporter,
            PendingRevocations revocations,
            RequeuePolicy requeuePolicy) {
        this.store = store;
        this.groups = groups;
        this.queue = queue;
        this.transport = transport;
        this.reconciliation = reconciliation;
        this.reporter = reporter;
        this.revocations = revocations;
        this.requeuePolicy = requeuePolicy;
    }

    @Override
    public List<EventSource<?, ProfileResource>> prepareEventSources(EventSourceContext<ProfileResource> context) {
        return List.of(queue);
    }

    @Override
    public UpdateControl<ProfileResource> reconcile(ProfileResource resource, Context<ProfileResource> context) {

        String name = resource.getMetadata().getName();
        boolean drifted = queue.begin(name);
        UpdateControl<ProfileResource> control = UpdateControl.noUpdate();
        try {
            Optional<Profile> profile = store.latest(name);
            if (profile.isEmpty()) {
                requeuePolicy.gone(name);
            } else if (transport.mayWrite()) {
                Set<String> blocked = groups.snapshot().blocked();
                ReconcileResult result = reconciliation.run(profile.get());
                revocations.reconciled(result);
                Optional<Profile> reported = reporter.report(result, drifted);
                requeuePolicy.next(result, reported).ifPresent(control::rescheduleAfter);
                if (!blocked.equals(groups.snapshot().blocked())) {
                    // A block reaches only the Profiles that name the user, as this one's status may just now do.
                    queue.now(name);
                }
            }
            return control;
        } catch (ApiException e) {
            LOG.warnf("Profile %s: could not %s", name, e.getMessage());
            return control.rescheduleAfter(AFTER_A_FAILED_READ);
        } finally {
            queue.finished(name);
        }
    }
}
