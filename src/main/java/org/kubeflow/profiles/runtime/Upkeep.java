package org.kubeflow.profiles.runtime;

import jakarta.inject.Singleton;
import java.time.Duration;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.stream.Collectors;
import org.jboss.logging.Logger;
import org.kubeflow.profiles.api.Kinds;
import org.kubeflow.profiles.api.Marks;
import org.kubeflow.profiles.api.ResourceKind;
import org.kubeflow.profiles.apply.Caches;
import org.kubeflow.profiles.apply.ProfileStore;
import org.kubeflow.profiles.classes.ClassCatalog;
import org.kubeflow.profiles.classes.CopySources;
import org.kubeflow.profiles.config.ActiveSettings;
import org.kubeflow.profiles.controller.ClassStatuses;
import org.kubeflow.profiles.controller.ProfileStates;
import org.kubeflow.profiles.controller.StandingCheck;
import org.kubeflow.profiles.controller.Triggers;
import org.kubeflow.profiles.controller.Watches;
import org.kubeflow.profiles.namespaces.NamespaceWaiters;
import org.kubeflow.profiles.observability.OperatorMetrics;
import org.kubeflow.profiles.observability.ServiceMonitorInstaller;
import org.kubeflow.profiles.platform.Discovery;
import org.kubeflow.profiles.platform.Traffic;
import org.kubeflow.profiles.scc.SccRoles;

/** Turns news into passes, and does the chores for which there is no watch. */
@Singleton
class Upkeep {
    private static final Logger LOG = Logger.getLogger(Upkeep.class);

    private final ActiveSettings settings;
    private final Discovery discovery;
    private final Traffic traffic;
    private final Caches caches;
    private final ProfileStore profiles;
    private final Watches watches;
    private final ClassCatalog catalog;
    private final CopySources copySources;
    private final ClassStatuses classStatuses;
    private final NamespaceWaiters waiters;

    private final SccUpkeep sccs;
    private final StandingCheck standing;
    private final ProfileStates states;
    private final Triggers triggers;
    private final OperatorMetrics metrics;
    private final List<Chore> everyReplicas;
    private final List<Chore> leaders;
    private long refusalsAtCheck;
    private boolean apisChanged;

    Upkeep(
            ActiveSettings settings,
            Discovery discovery,
            Traffic traffic,
            Caches caches,
            ProfileStore profiles,
            Watches watches,
            ClassCatalog catalog,
            CopySources copySources,
            ClassStatuses classStatuses,
            NamespaceWaiters waiters,
            SccRoles sccRoles,
            SccUpkeep sccs,
            StandingCheck standing,
            ProfileStates states,
            Triggers triggers,
            OperatorMetrics metrics,
            ServiceMonitorInstaller serviceMonitor) {
        this.settings = settings;
        this.discovery = discovery;
        this.traffic = traffic;
        this.caches = caches;
        this.profiles = profiles;
        this.watches = watches;
        this.catalog = catalog;
        this.copySources = copySources;
        this.classStatuses = classStatuses;
        this.waiters = waiters;

        this.sccs = sccs;
        this.standing = standing;
        this.states = states;
        this.triggers = triggers;
        this.metrics = metrics;
        everyReplicas = List.of(
                new Chore("reload the labels file", Duration.ofMillis(500), this::reloadLabelsFile),
                new Chore("look for optional APIs", Duration.ofSeconds(10), this::refreshDiscovery),
                new Chore("count the Profiles", Duration.ofSeconds(1), this::count));
        leaders = List.of(
                new Chore("watch for namespaces", Duration.ZERO, waiters::tend),
                new Chore("remove unused SCCs", Duration.ofSeconds(1), sccs::tend),
                new Chore("write the classes' status", Duration.ofSeconds(1), classStatuses::tend),
                new Chore("stop unneeded informers", Duration.ofSeconds(5), this::stopUnneeded),
                new Chore("look for the SCCs' roles", Duration.ofSeconds(30), () -> wakeEveryoneIf(sccRoles.refresh())),
                new Chore("make the ServiceMonitor", Duration.ofSeconds(10), serviceMonitor::ensure));
    }

    void connect() {
        watches.enable();
        caches.onChange(object -> {
            if (object.kind().namespaced() || object.kind().is(Kinds.NAMESPACE)) {
                triggers.disturb(object.label(Marks.PROFILE));
            } else {
                sccs.disturbed(object.name());
            }
        });
        catalog.onChange(triggers::everyoneLater);
        copySources.onChange(triggers::everyoneLater);
        waiters.onNews(triggers::now);
        profiles.onLateNews(triggers::now);
    }

    void tend(boolean leader) {
        everyReplicas.forEach(Chore::runIfDue);
        if (leader) {
            leaders.forEach(Chore::runIfDue);
        }
    }

    /** Sooner after a 403 or a change of the APIs, and while something waits for a grant. */
    Duration rightsPeriod() {
        if (apisChanged) {
            return Duration.ZERO;
        }
        if (traffic.refusals() != refusalsAtCheck) {
            return Duration.ofSeconds(2);
        }
        return Duration.ofSeconds(standing.gaps().isEmpty() && classStatuses.missingRights() == 0 ? 30 : 5);
    }

    void rightsChecked() {
        refusalsAtCheck = traffic.refusals();
        apisChanged = false;
        classStatuses.doubtRights();
        metrics.missingPermissions("operator", standing.gaps().size());
    }

    void loadLabelsFile() {
        metrics.labelsFileValid(settings.labelsFile().valid());
    }

    private void reloadLabelsFile() {
        if (settings.labelsFile().reload()) {
            LOG.info("The labels file has changed");
            triggers.everyoneLater();
        }
        loadLabelsFile();
    }

    private void refreshDiscovery() {
        if (discovery.refresh()) {
            apisChanged = true;
            triggers.everyoneLater();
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
        metrics.missingPermissions("classes", classStatuses.missingRights());
    }

    private void stopUnneeded() {
        copySources.retain(catalog.all());
        if (states.complete()) {
            Set<ResourceKind> needed = new HashSet<>(sccs.neededKinds());
            states.all().forEach(state -> needed.addAll(state.kinds()));
            watches.stopUnneeded(needed);
        }
    }

    private void wakeEveryoneIf(boolean changed) {
        if (changed) {
            triggers.everyoneLater();
        }
    }
}
