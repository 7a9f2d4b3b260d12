package org.kubeflow.profiles.runtime;

import jakarta.inject.Singleton;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.function.BooleanSupplier;
import java.util.stream.Collectors;
import org.jboss.logging.Logger;
import org.kubeflow.profiles.cache.BudgetLedger;
import org.kubeflow.profiles.cache.ClassCatalog;
import org.kubeflow.profiles.cache.CopySources;
import org.kubeflow.profiles.cache.NamespaceWaiters;
import org.kubeflow.profiles.cloud.CloudGrants;
import org.kubeflow.profiles.config.ActiveSettings;
import org.kubeflow.profiles.controller.ClassStatuses;
import org.kubeflow.profiles.controller.DelayedDeletions;
import org.kubeflow.profiles.controller.ProfileStates;
import org.kubeflow.profiles.controller.ReconcileQueue;
import org.kubeflow.profiles.controller.Watches;
import org.kubeflow.profiles.kube.Discovery;
import org.kubeflow.profiles.observability.OperatorMetrics;
import org.kubeflow.profiles.observability.ServiceMonitorInstaller;
import org.kubeflow.profiles.scc.SccProvisioner;

/** The work for which there is no watch. It has a thread of its own, so that none of it delays the Lease or a check. */
@Singleton
class PeriodicTasks {
    private static final Logger LOG = Logger.getLogger(PeriodicTasks.class);

    private final Scheduler scheduler = new Scheduler();
    private final ActiveSettings settings;
    private final Discovery discovery;
    private final Prerequisites prerequisites;
    private final Watches watches;
    private final ClassCatalog catalog;
    private final CopySources copySources;
    private final ClassStatuses classStatuses;
    private final NamespaceWaiters waiters;
    private final SccProvisioner sccs;
    private final ServiceMonitorInstaller serviceMonitor;
    private final ProfileStates states;
    private final ReconcileQueue queue;
    private final OperatorMetrics metrics;
    private final BudgetLedger budgets;
    private final DelayedDeletions deletions;
    private final CloudGrants clouds;

    PeriodicTasks(
            ActiveSettings settings,
            Discovery discovery,
            Prerequisites prerequisites,
            Watches watches,
            ClassCatalog catalog,
            CopySources copySources,
            ClassStatuses classStatuses,
            NamespaceWaiters waiters,
            SccProvisioner sccs,
            ServiceMonitorInstaller serviceMonitor,
            ProfileStates states,
            ReconcileQueue queue,
            OperatorMetrics metrics,
            BudgetLedger budgets,
            DelayedDeletions deletions,
            CloudGrants clouds) {
        this.budgets = budgets;
        this.deletions = deletions;
        this.clouds = clouds;
        this.settings = settings;
        this.discovery = discovery;
        this.prerequisites = prerequisites;
        this.watches = watches;
        this.catalog = catalog;
        this.copySources = copySources;
        this.classStatuses = classStatuses;
        this.waiters = waiters;
        this.sccs = sccs;
        this.serviceMonitor = serviceMonitor;
        this.states = states;
        this.queue = queue;
        this.metrics = metrics;
    }

    /** @return fails if a task meets what no later run could fix */
    CompletableFuture<Void> start(BooleanSupplier cachesAreFull, BooleanSupplier isLeader) {
        every(Duration.ofMillis(500), cachesAreFull, "reload the labels file", this::reloadLabelsFile);
        every(Duration.ofSeconds(10), cachesAreFull, "look for optional APIs", this::refreshDiscovery);
        every(Duration.ofSeconds(1), cachesAreFull, "count the Profiles", this::count);

        BooleanSupplier leading = () -> cachesAreFull.getAsBoolean() && isLeader.getAsBoolean();
        every(Duration.ofMillis(250), leading, "watch for namespaces", waiters::watchWhileNeeded);
        every(Duration.ofMillis(500), leading, "share out the budgets", () -> queue.later(budgets.toLookAgain()));
        every(Duration.ofSeconds(1), leading, "delete the namespaces whose delay is over", deletions::deleteDue);
        every(Duration.ofSeconds(1), leading, "remove unused SCCs", this::sweepSccs);
        every(Duration.ofSeconds(1), leading, "write the classes' status", classStatuses::update);
        every(Duration.ofSeconds(5), leading, "stop unneeded informers", this::stopUnneeded);
        every(Duration.ofSeconds(30), leading, "look for the SCCs' roles", () -> reconcileAllIf(sccs.refreshRoles()));
        every(Duration.ofSeconds(10), leading, "make the ServiceMonitor", serviceMonitor::ensure);
        return scheduler.end();
    }

    void stop() {
        scheduler.stop();
    }

    private void every(Duration period, BooleanSupplier condition, String name, Runnable work) {
        scheduler.every(period, scheduler.task(name, () -> {
            if (condition.getAsBoolean()) {
                work.run();
            }
        }));
    }

    private void reloadLabelsFile() {
        if (settings.labelsFile().reload()) {
            LOG.info("The labels file has changed");
            queue.everyoneLater();
        }
        metrics.labelsFileValid(settings.labelsFile().valid());
    }

    private void refreshDiscovery() {
        if (discovery.refresh()) {
            prerequisites.checkSoon();
            queue.everyoneLater();
        }
    }

    private void count() {
        metrics.profiles(states.all().stream()
                .collect(
                        Collectors.groupingBy(state -> List.of(state.phase(), state.reason()), Collectors.counting())));
        metrics.missingPermissions(
                "profiles",
                states.all().stream()
                        .flatMap(state -> state.missing().stream())
                        .distinct()
                        .count());
        metrics.missingPermissions("classes", classStatuses.missingPermissions());
        metrics.expiring(
                states.all().stream().filter(ProfileStates.State::expiring).count());
        metrics.failingCloudRequests(clouds.failing());
    }

    private void sweepSccs() {
        if (sccs.isWorthWatching(watches::mayWatch)) {
            var unused = watches.start(sccs.kinds());
        }
        metrics.managedSccs(sccs.sweepFromCaches(change -> {
            LOG.infof("No Profile asks for it any more: %s", change.describe());
            metrics.changed(change, false);
            // A Profile that arrived during the deletion found the object still there.
            sccs.askingFor(change.name()).forEach(queue::now);
        }));
    }

    private void stopUnneeded() {
        copySources.retain(catalog.all());
        if (states.complete()) {
            watches.stopUnneeded(states.all().stream()
                    .flatMap(state -> state.kinds().stream())
                    .collect(Collectors.toSet()));
        }
    }

    private void reconcileAllIf(boolean changed) {
        if (changed) {
            queue.everyoneLater();
        }
    }
}
