package org.kubeflow.profiles.controller;

import jakarta.inject.Singleton;
import java.util.Optional;
import org.kubeflow.profiles.api.ApiException;
import org.kubeflow.profiles.api.Kinds;
import org.kubeflow.profiles.api.Profile;
import org.kubeflow.profiles.api.WellKnown;
import org.kubeflow.profiles.cache.ResourceReader;
import org.kubeflow.profiles.config.Settings;
import org.kubeflow.profiles.controller.queue.ReconcileQueue;
import org.kubeflow.profiles.controller.report.ReconcileResult;
import org.kubeflow.profiles.namespace.NamespaceNames;
import org.kubeflow.profiles.namespace.NamespaceState;
import org.kubeflow.profiles.plan.ProfilePlan;
import org.kubeflow.profiles.plan.ProfilePlanner;
import org.kubeflow.profiles.view.ClusterView;

/**
 * In a rush of new Profiles, plans each without asking whether its namespace exists, since it rarely does. That is safe: the plan
 * writes nothing into a namespace before it has created it, and the server refuses to create one twice. At other times the read
 * costs nothing that counts, and spares the audit log a refused creation.
 */
@Singleton
class FirstPlan {
    private final ClusterViews views;
    private final ResourceReader reader;
    private final ReconcileQueue queue;
    /** Profiles for namespaces that exist come in rushes too, as when a cluster is imported. */
    private volatile boolean lastFoundANamespace;

    FirstPlan(ClusterViews views, ResourceReader reader, ReconcileQueue queue) {
        this.views = views;
        this.reader = reader;
        this.queue = queue;
    }

    void learnFrom(ReconcileResult result) {
        if (result.initialProfile().isNew()) {
            result.provision()
                    .ifPresent(
                            provision -> lastFoundANamespace = provision.state().live() != null);
        }
    }

    /** None unless all that stands between the Profile and Ready is the creation of a namespace of its own name. */
    Optional<ProfilePlan> of(Profile profile) {
        ClusterView view = views.withoutNamespace(profile.name());
        if (!profile.isNew()
                || lastFoundANamespace
                || !queue.isInARush()
                || !asksForItsOwnName(profile, view.settings().namespaces())
                || mayHaveANamespace(profile)) {
            return Optional.empty();
        }
        try {
            ProfilePlan plan = new ProfilePlanner(view).plan(profile);
            boolean creates = plan.provision().orElseThrow().state() instanceof NamespaceState.Absent absent
                    && absent.name().equals(profile.name())
                    && !absent.asProject();
            boolean plain = plan.problems().isEmpty()
                    && plan.failedReads().isEmpty()
                    && plan.budgetRequest().isEmpty();
            return creates && plain ? Optional.of(plan) : Optional.empty();
        } catch (ApiException e) {
            return Optional.empty();
        }
    }

    private static boolean asksForItsOwnName(Profile profile, Settings.Namespaces rules) {
        return !profile.deleting()
                && rules.template().equals(NamespaceNames.PROFILE)
                && profile.namespaceSpec().name().isEmpty()
                && !profile.annotations().containsKey(WellKnown.IMPORT_FROM);
    }

    private boolean mayHaveANamespace(Profile profile) {
        return !reader.isCached(Kinds.NAMESPACE)
                || reader.cachedNamespace(profile.name()).isPresent()
                || !reader.namespacesLabelled(profile.name()).isEmpty();
    }
}
