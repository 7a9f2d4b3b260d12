package org.kubeflow.profiles.runtime;

import io.javaoperatorsdk.operator.Operator;
import io.javaoperatorsdk.operator.OperatorException;
import jakarta.inject.Singleton;
import java.time.Duration;
import java.util.Optional;
import java.util.concurrent.Semaphore;
import java.util.concurrent.TimeUnit;
import org.jboss.logging.Logger;
import org.kubeflow.profiles.api.Kinds;
import org.kubeflow.profiles.controller.CrdGuard;
import org.kubeflow.profiles.controller.FirstFill;
import org.kubeflow.profiles.controller.ProfileStates;
import org.kubeflow.profiles.controller.StandingCheck;
import org.kubeflow.profiles.controller.Triggers;
import org.kubeflow.profiles.controller.Watches;
import org.kubeflow.profiles.platform.ApiException;
import org.kubeflow.profiles.platform.Informers;
import org.kubeflow.profiles.platform.Transport;

/**
 * Takes the operator from start-up to work, and keeps it there: rights first, then the CRD, then the caches, the
 * Lease and the controller side by side. Whatever is missing is waited for, so the process neither hangs nor crash-loops.
 */
@Singleton
public class Supervisor {
    private static final Logger LOG = Logger.getLogger(Supervisor.class);
    private static final long TICK_MILLIS = 250;

    private final StandingCheck standing;
    private final Watches watches;
    private final FirstFill firstFill;
    private final Leadership leadership;
    private final Operator operator;
    private final Triggers triggers;
    private final ProfileStates states;
    private final Transport transport;
    private final Informers informers;
    private final Upkeep upkeep;
    private final CrdGuard crd;
    private final OtherControllers others;
    private final Chore lookout;
    private final Semaphore wakeUps = new Semaphore(0);
    private final WriteGate gate;
    private final Chore checks;
    private final Chore leading = new Chore("start the controller", Duration.ZERO, this::followLeadership);

    private volatile boolean stopping;
    private volatile String obstacle = "Starting";

    private boolean wasLeader;
    private volatile boolean controllerStarted;

    Supervisor(
            StandingCheck standing,
            Watches watches,
            FirstFill firstFill,
            Leadership leadership,
            Operator operator,
            Triggers triggers,
            ProfileStates states,
            Transport transport,
            Informers informers,
            Upkeep upkeep,
            CrdGuard crd,
            OtherControllers others) {
        this.crd = crd;
        this.others = others;
        this.standing = standing;
        this.watches = watches;
        this.firstFill = firstFill;
        this.leadership = leadership;
        this.operator = operator;
        this.triggers = triggers;
        this.states = states;
        this.transport = transport;
        this.informers = informers;
        this.upkeep = upkeep;
        gate = new WriteGate(() -> isOnlyWriter() && crd.isOurs());
        lookout = new Chore(
                "look for other controllers",
                () -> others.hasLookedIn(leadership.term()) ? Duration.ofSeconds(2) : Duration.ZERO,
                () -> others.look(leadership.term()));
        checks = new Chore(
                "check the operator's rights and watches",
                () -> firstFill.hasBegun() && !firstFill.hasFailed() && crd.isOurs()
                        ? upkeep.rightsPeriod()
                        : Duration.ofSeconds(2),
                this::check);
    }

    /** Returns once {@link #stop} has been called. */
    public void run() throws InterruptedException {
        transport.writeOnlyWhile(gate::admits);
        upkeep.connect();
        while (!stopping) {
            checks.runIfDue();
            if (firstFill.hasBegun()) {
                lookout.runIfDue();
                leading.runIfDue();
            }
            boolean prepared = firstFill.isComplete();
            obstacle = standing.obstacle()
                    .or(crd::obstacle)
                    .orElse(!prepared ? "Starting. " + checks.failure() : startFailure());
            if (prepared && !stopping) {
                upkeep.tend(wasLeader && controllerStarted);
            }
            if (wakeUps.tryAcquire(TICK_MILLIS, TimeUnit.MILLISECONDS)) {
                wakeUps.drainPermits();
            }
        }
    }

    public void stop() {
        stopping = true;
        wakeUps.release();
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

    private String startFailure() {
        return others.hasLookedIn(leadership.term()) || lookout.failure().isEmpty()
                ? leading.failure()
                : lookout.failure();
    }

    private void check() {
        boolean changed = standing.checkRights();
        upkeep.rightsChecked();
        if (!standing.hasRightsToBegin()) {
            return;
        }
        crd.check();
        if (!crd.isOurs()) {
            return;
        }
        upkeep.loadLabelsFile();
        changed |= watches.stopUnusable();
        firstFill.ensure(wakeUps::release);
        if (changed) {
            triggers.everyoneLater();
        }
    }

    private void followLeadership() {
        if (others.allowTheLease(leadership.isLeader())) {
            leadership.campaign(wakeUps::release);
        } else {
            leadership.withdraw();
        }
        boolean reopened = gate.hasReopened();
        boolean leader = gate.admits();
        if (leader && !controllerStarted) {
            startController();
        } else if (reopened) {
            triggers.everyoneLater();
        }
        if (leader != wasLeader && !stopping) {
            LOG.info(
                    leader
                            ? "This replica is now reconciling Profiles"
                            : "This replica has stopped writing, and stands by");
            if (!leader) {
                states.forgetAll();
            }
        }
        wasLeader = leader;
    }

    private void startController() {
        try {
            operator.start();
            controllerStarted = true;
        } catch (OperatorException e) {
            throw ApiException.ofWatch(Kinds.PROFILE, e);
        }
    }
}
