package org.kubeflow.profiles.soak;

import static org.assertj.core.api.Assertions.assertThat;

import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import org.kubeflow.profiles.harness.Addon;
import org.kubeflow.profiles.harness.Cluster;
import org.kubeflow.profiles.harness.Dice;
import org.kubeflow.profiles.harness.FaultProxy;
import org.kubeflow.profiles.harness.GcpStandIn;
import org.kubeflow.profiles.harness.Installation;
import org.kubeflow.profiles.harness.Io;
import org.kubeflow.profiles.harness.Json;
import org.kubeflow.profiles.harness.Kind;
import org.kubeflow.profiles.harness.Operator;
import org.kubeflow.profiles.harness.Overlay;
import org.kubeflow.profiles.harness.Program;

/** Lets users work while faults strike, then checks what has become of the cluster. */
public final class Soak {
    /** Enough for one fault of each kind. */
    public static final int SHORTEST = Trouble.values().length;

    private static final Map<String, String> SETTINGS = Map.of(
            "PROFILE_OPERATOR_NAMESPACE_TEMPLATE",
            "<username>-space",
            "PROFILE_OPERATOR_NAMESPACE_ALLOW_USER_DEFINED",
            "true",
            "PROFILE_OPERATOR_PERSONAL_PROFILES_ENABLED",
            "true",
            "PROFILE_OPERATOR_NAMESPACE_ALLOWED_KEYS",
            Specs.LABEL_KEYS,
            "PROFILE_OPERATOR_PLUGINS_GCP_ALLOWED_ACCOUNTS",
            Clouds.ACCOUNT,
            "PROFILE_OPERATOR_PLUGINS_AWS_ALLOWED_ROLES",
            Clouds.ROLE,
            "PROFILE_OPERATOR_PLUGINS_GCP_WORKLOAD_POOL",
            GcpStandIn.POOL);
    private static final int ACTIONS_PER_FAULT = 4;
    /** The Deployment's limit. */
    private static final double MOST_MIB = 256;

    private static final Duration PATIENCE = Duration.ofSeconds(Long.getLong("soak.patience", 180));

    /**
     * @param convergence from the end of the last fault
     * @param memory the operator's RssAnon in MiB: before the first fault, after each, and once converged
     * @param bystander the time to revoke each of its former owners, the shortest first
     */
    public record Outcome(
            Map<String, Integer> faults,
            int mistreatedCalls,
            Map<String, Integer> actions,
            int objects,
            Duration convergence,
            List<Double> memory,
            List<Duration> bystander) {}

    private final Cluster cluster;
    private final Operator operator;
    private final Custody custody;
    private final Clouds clouds;
    private final Fleet fleet;
    private final Closings closings;
    private final Users users;
    private final Troublemaker troublemaker;
    private final Aftermath aftermath;
    private final Bystander bystander;
    private final List<Double> memory = new ArrayList<>();

    private Soak(Cluster cluster) {
        this.cluster = cluster;
        cluster.add(Addon.ISTIO, Addon.SCC);
        cluster.controlPlane().enforceQuotas();
        Installation installation = Installation.install(cluster, Overlay.OPENSHIFT);
        FaultProxy proxy = cluster.newProxy();
        operator = installation.newOperator().through(proxy).set("deletion-delay", null);
        SETTINGS.forEach(operator::env);
        custody = new Custody(cluster.api(), installation.audit());
        clouds = new Clouds(cluster, operator);
        closings =
                new Closings(cluster.api(), custody, cluster.workspace().logs().resolve(operator.name() + ".log"));
        fleet = new Fleet(cluster, installation, operator, clouds, closings);
        users = new Users(cluster.api(), custody, fleet, closings);
        bystander = new Bystander(cluster.api());
        troublemaker = new Troublemaker(cluster, installation, operator, proxy);
        aftermath = new Aftermath(cluster, custody, fleet, new OfflinePlan(cluster, SETTINGS));
    }

    /** Runs on a control plane of its own, with logs in target/logs/NAME, and throws at the first broken promise. */
    public static Outcome run(String name, long seed, int faults) {
        try (Cluster cluster = Cluster.start(name)) {
            return new Soak(cluster).run(new Dice(seed), faults);
        }
    }

    private Outcome run(Dice dice, int length) {
        operator.start();
        users.arrive(dice.next());
        awaitConvergence();
        memory.add(operator.anonymousMiB());

        Map<String, Integer> faults = new TreeMap<>();
        var diary = new StringBuilder();
        for (Trouble trouble : Trouble.schedule(length, dice.next())) {
            Io.write(
                    cluster.workspace().logs().resolve("faults.log"),
                    diary.append("%s %s, at %.1f MiB\n"
                                    .formatted(Instant.now(), trouble, memory.get(memory.size() - 1)))
                            .toString());
            step(trouble, dice.next());
            faults.merge(trouble.name(), 1, Integer::sum);
        }
        troublemaker.endAll();
        clouds.endMishaps();
        bystander.changeOwner();
        long calm = System.nanoTime();
        // Kubernetes's own controllers back off for up to a minute after an outage, and are not what is on trial.
        cluster.restartControllers();
        int objects = awaitConvergence();
        Duration convergence = Duration.ofNanos(System.nanoTime() - calm);
        memory.add(operator.anonymousMiB());
        aftermath.assertNoAccess(users.formerOwners());

        users.leave();
        assertThat(awaitConvergence()).as("objects without any Profile").isZero();
        aftermath.assertNoAccess(users.formerOwners());
        assertThat(operator.get("/q/health/live").statusCode()).as("liveness").isEqualTo(200);
        assertThat(Io.read(cluster.workspace().logs().resolve(operator.name() + ".log"))
                        .lines()
                        .filter(line -> line.contains("unexpected failure")
                                || line.contains("OutOfMemoryError")
                                || line.startsWith("FORGED")))
                .as("failures that the operator did not foresee")
                .isEmpty();
        return new Outcome(
                faults, troublemaker.mistreatedCalls(), users.done(), objects, convergence, memory, bystander.times());
    }

    /** The fault comes right after an action, while the operator is at work on it. */
    private void step(Trouble trouble, Dice dice) {
        users.act(dice.next());
        troublemaker.cause(trouble, dice.next());
        for (int i = 1; i < ACTIONS_PER_FAULT; i++) {
            users.act(dice.next());
            pause(dice.between(0, 300));
        }
        custody.inspect();
        fleet.assertWithinBudget();
        aftermath.assertNoneBoundWhereReady(users.formerOwners());
        if (troublemaker.sparesBystanders()) {
            bystander.changeOwner();
        }
        memory.add(operator.isRunning() ? operator.anonymousMiB() : 0);
        if (operator.isRunning() && Program.selected() == Program.NATIVE) {
            assertThat(operator.peakResidentMiB()).as("peak RSS").isLessThan(MOST_MIB);
        }
    }

    /** Custody is outside the retry: what it finds is never a matter of waiting. */
    private int awaitConvergence() {
        long deadline = System.nanoTime() + PATIENCE.toNanos();
        while (true) {
            custody.inspect();
            try {
                closings.deleteThoseThatWait();
                return aftermath.assertConverged();
            } catch (AssertionError notYet) {
                if (System.nanoTime() - deadline > 0) {
                    Io.write(
                            cluster.workspace().logs().resolve("profiles.json"),
                            Json.tree(cluster.api().list(Kind.PROFILE, "")).toPrettyString());
                    throw notYet;
                }
                Io.write(cluster.workspace().logs().resolve("last-wait.log"), notYet.getMessage() + "\n");
            }
            pause(500);
        }
    }

    private static void pause(int milliseconds) {
        Io.unchecked(() -> {
            Thread.sleep(milliseconds);
            return null;
        });
    }
}
