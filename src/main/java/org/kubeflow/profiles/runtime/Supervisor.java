package org.kubeflow.profiles.runtime;

import io.javaoperatorsdk.operator.Operator;
import io.javaoperatorsdk.operator.OperatorException;
import jakarta.inject.Singleton;
import java.time.Clock;
import java.time.Duration;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionException;
import org.jboss.logging.Logger;
import org.kubeflow.profiles.api.ApiException;
import org.kubeflow.profiles.api.Kinds;
import org.kubeflow.profiles.apply.CrdGuard;
import org.kubeflow.profiles.cache.BudgetLedger;
import org.kubeflow.profiles.cloud.CloudGrants;
import org.kubeflow.profiles.config.InvalidSettingException;
import org.kubeflow.profiles.controller.CacheSync;
import org.kubeflow.profiles.controller.OverdueRevocations;
import org.kubeflow.profiles.controller.ProfileStates;
import org.kubeflow.profiles.controller.ReconcileQueue;
import org.kubeflow.profiles.kfam.KfamServer;
import org.kubeflow.profiles.kube.Informers;
import org.kubeflow.profiles.kube.Transport;

/**
 * Takes the operator from start-up to work, and keeps it there: permissions first, then the CRD, then the caches, the
 * Lease and the controller side by side. Whatever is missing is waited for, so the process neither hangs nor crash-loops.
 */
@Singleton
public class Supervisor {
    private static final Logger LOG = Logger.getLogger(Supervisor.class);

    private final Prerequisites prerequisites;
    private final CacheSync cacheSync;

    private final Leadership leadership;
    private final OtherControllers others;
    private final Operator operator;
    private final ReconcileQueue queue;
    private final ProfileStates states;
    private final Transport transport;
    private final Informers informers;
    private final PeriodicTasks periodicTasks;
    private final Resync resync;
    private final BudgetLedger budgets;
    private final CloudGrants clouds;
    private final KfamServer kfam;
    private final Clock clock;
    private final OverdueRevocations revocations;
    private final WriteGate gate;
    private final Scheduler scheduler = new Scheduler();
    /** The other tasks make requests, and so may wait behind the workers. */
    private final Scheduler revocationScheduler = new Scheduler();

    private final Scheduler.Task checking = scheduler.task("check the operator's permissions and watches", this::check);
    private final Scheduler.Task looking = scheduler.task("look for other controllers", this::lookForOthers);
    private final Scheduler.Task leading = scheduler.task("start the controller", this::followLeadership);
    private final Scheduler.Task serving = scheduler.task("fill the cache of kfam", this::serveKfam);
    private volatile String obstacle = "Starting";
    private volatile boolean wasLeader;
    private volatile boolean controllerStarted;
    private boolean reachable = true;

    Supervisor(
            Prerequisites prerequisites,
            CacheSync cacheSync,
            CrdGuard crd,
            Leadership leadership,
            OtherControllers others,
            Operator operator,
            ReconcileQueue queue,
            ProfileStates states,
            Transport transport,
            Informers informers,
            PeriodicTasks periodicTasks,
            Resync resync,
            OverdueRevocations revocations,
            BudgetLedger budgets,
            CloudGrants clouds,
            KfamServer kfam,
            Clock clock) {
        this.resync = resync;
        this.budgets = budgets;
        this.clouds = clouds;
        this.kfam = kfam;
        this.clock = clock;
        this.revocations = revocations;
        this.prerequisites = prerequisites;
        this.cacheSync = cacheSync;

        this.leadership = leadership;
        this.others = others;
        this.operator = operator;
        this.queue = queue;
        this.states = states;
        this.transport = transport;
        this.informers = informers;
        this.periodicTasks = periodicTasks;
        gate = new WriteGate(() -> isOnlyWriter() && crd.isOurs());
    }

    /** Returns once {@link #stop} has been called. */
    public void run() {
        transport.writeOnlyWhile(gate::admits);
        kfam.listen();
        CompletableFuture<Void> periodic =
                periodicTasks.start(cacheSync::isComplete, () -> wasLeader && controllerStarted);
        scheduler.every(Duration.ofSeconds(1), checking);
        scheduler.every(Duration.ofSeconds(2), looking);
        scheduler.every(Duration.ofSeconds(1), leading);
        scheduler.every(Duration.ofSeconds(1), scheduler.task("list everything again", () -> resync.check(reachable)));
        revocationScheduler.every(
                Duration.ofMillis(500), revocationScheduler.task("look for overdue revocations", () -> {
                    if (controllerStarted) {
                        revocations.startDue();
                    }
                }));
        revocationScheduler.every(Duration.ofSeconds(1), resync::tick);
        revocationScheduler.every(
                Duration.ofMillis(100), revocationScheduler.task("call the clouds", clouds::startDue));
        scheduler.every(Duration.ofSeconds(1), serving);
        scheduler.every(Duration.ofMillis(250), this::publishReadiness);
        try {
            CompletableFuture.anyOf(scheduler.end(), periodic).join();
        } catch (CompletionException e) {
            throw e.getCause() instanceof InvalidSettingException invalid ? invalid : e;
        }
    }

    public void stop() {
        scheduler.stop();
        periodicTasks.stop();
        revocationScheduler.stop();
        leadership.resign();
        if (controllerStarted) {
            operator.stop();
        }
        informers.stopAll();
    }

    /** Why the operator is not ready. A standby is ready, so that a rolling update can finish. */
    public Optional<String> obstacle() {
        return Optional.of(obstacle).filter(text -> !text.isEmpty());
    }

    /** Whether this replica leads, and no other controller runs. */
    boolean isOnlyWriter() {
        return leadership.isLeader() && others.allowWritingIn(leadership.term());
    }

    private void check() {
        prerequisites.checkIfDue(this::wakeUp);
    }

    private void wakeUp() {
        scheduler.runNow(looking, leading, serving, this::publishReadiness);
    }

    private void publishReadiness() {
        String failure =
                others.hasLookedIn(leadership.term()) || looking.failure().isEmpty()
                        ? leading.failure()
                        : looking.failure();
        obstacle = prerequisites
                .obstacle()
                .orElse(
                        cacheSync.isComplete() && !kfam.isStarting()
                                ? failure
                                : "Starting. " + checking.failure() + serving.failure());
    }

    private void serveKfam() {
        if (kfam.isStarting() && cacheSync.isComplete()) {
            cacheSync.awaitProfiles();
            kfam.fill();
        }
    }

    private void lookForOthers() {
        if (cacheSync.hasBegun()) {
            try {
                others.look(leadership.term());
                reachable = true;
            } catch (ApiException e) {
                reachable = e.code() != ApiException.NO_ANSWER && e.code() < 500;
                throw e;
            }
        }
    }

    private void followLeadership() {
        if (others.allowTheLease(leadership.isLeader())) {
            leadership.campaign(this::wakeUp);
        } else {
            leadership.withdraw();
        }
        boolean reopened = gate.hasReopened();
        boolean leader = gate.admits();
        if (leader && !controllerStarted) {
            startController();
        } else if (leadership.hasLeaseGoneBack() || reopened) {
            // A Lease that lapsed, or went back, may be the only sign that etcd was away.
            resync.noteOutage();
            budgets.startOver();
            queue.everyoneLater();
        }
        if (leader != wasLeader && !scheduler.end().isDone()) {
            LOG.info(
                    leader
                            ? "This replica is now reconciling Profiles"
                            : "This replica has stopped writing, and stands by");
            if (!leader) {
                states.forgetAll();
                clouds.forgetAll();
            }
        }
        wasLeader = leader;
    }

    private void startController() {
        try {
            cacheSync.awaitProfiles();
            budgets.startOver();
            operator.start();
            revocations.expectExpiries();
            queue.open(clock.instant());
            controllerStarted = true;
        } catch (OperatorException e) {
            throw Informers.failureToWatch(Kinds.PROFILE, e);
        }
    }
}
