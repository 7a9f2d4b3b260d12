package org.kubeflow.profiles.runtime;

import jakarta.inject.Singleton;
import java.util.List;
import java.util.concurrent.TimeUnit;
import org.jboss.logging.Logger;
import org.kubeflow.profiles.api.Kinds;
import org.kubeflow.profiles.api.ResourceKind;
import org.kubeflow.profiles.apply.Caches;
import org.kubeflow.profiles.apply.Observed;
import org.kubeflow.profiles.classes.ClassResolver;
import org.kubeflow.profiles.controller.Triggers;
import org.kubeflow.profiles.controller.Watches;
import org.kubeflow.profiles.observability.OperatorMetrics;
import org.kubeflow.profiles.scc.SccDemand;
import org.kubeflow.profiles.scc.SccSweeper;

/** Sweeps generated SCCs: every second from the caches while there are any, and otherwise by a rare look at the server. */
@Singleton
class SccUpkeep {
    private static final Logger LOG = Logger.getLogger(SccUpkeep.class);
    private static final long LOOK_PERIOD = TimeUnit.MINUTES.toNanos(5);

    private final Caches caches;
    private final Watches watches;
    private final ClassResolver classes;
    private final SccSweeper sweeper;
    private final SccDemand demand;
    private final Triggers triggers;
    private final OperatorMetrics metrics;
    private long nextLook = System.nanoTime();
    private boolean anyExist;

    SccUpkeep(
            Caches caches,
            Watches watches,
            ClassResolver classes,
            SccSweeper sweeper,
            SccDemand demand,
            Triggers triggers,
            OperatorMetrics metrics) {
        this.caches = caches;
        this.watches = watches;
        this.classes = classes;
        this.sweeper = sweeper;
        this.demand = demand;
        this.triggers = triggers;
        this.metrics = metrics;
    }

    void disturbed(String scc) {
        demand.askingFor(scc).forEach(triggers::disturb);
    }

    List<ResourceKind> neededKinds() {
        return anyExist ? sweeper.kinds() : List.of();
    }

    void tend() {
        boolean watched = sweeper.kinds().stream().allMatch(caches::isRunning);
        if (!watched && (anyExist || System.nanoTime() - nextLook >= 0)) {
            anyExist = sweeper.kinds().stream()
                            .allMatch(kind -> watches.gapsFor(kind).isEmpty())
                    && !sweeper.generated().isEmpty();
            watched = anyExist && watches.ensure(sweeper.kinds()).isEmpty();
            nextLook = System.nanoTime() + LOOK_PERIOD;
        }
        if (watched && classes.seesAllClasses()) {
            sweeper.sweep(demand::isAsked, false, change -> {
                LOG.infof("No Profile asks for it any more: %s", change.describe());
                metrics.changed(change, false);
                // A Profile that arrived during the deletion found the object still there.
                demand.askingFor(change.name()).forEach(triggers::now);
            });
        }
        List<Observed> left = watched ? sweeper.generated() : List.of();
        anyExist = !left.isEmpty();
        metrics.managedSccs(
                left.stream().filter(object -> object.kind().is(Kinds.SCC)).count());
    }
}
