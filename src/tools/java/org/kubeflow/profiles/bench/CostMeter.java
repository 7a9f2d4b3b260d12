package org.kubeflow.profiles.bench;

import java.nio.file.Path;
import java.time.Duration;
import java.util.function.BiConsumer;
import java.util.function.BooleanSupplier;
import org.kubeflow.profiles.harness.AuditLog;
import org.kubeflow.profiles.harness.Cluster;
import org.kubeflow.profiles.harness.Command;
import org.kubeflow.profiles.harness.ControlPlane;
import org.kubeflow.profiles.harness.Installation;
import org.kubeflow.profiles.harness.Io;
import org.kubeflow.profiles.harness.Metrics;
import org.kubeflow.profiles.harness.Operator;
import org.kubeflow.profiles.harness.Result;

/** Measures what each step costs the operator or a command. CPU time and requests depend little on what else the machine does. */
final class CostMeter {
    private static final Duration QUIET = Duration.ofMillis(700);
    private static final Duration PATIENCE = Duration.ofMinutes(10);

    private final Cluster cluster;
    private final Installation installation;
    private final Operator operator;
    private final BiConsumer<String, Cost> results;

    record Cost(double cpuSeconds, Requests requests) {}

    CostMeter(Cluster cluster, Installation installation, Operator operator, BiConsumer<String, Cost> results) {
        this.cluster = cluster;
        this.installation = installation;
        this.operator = operator;
        this.results = results;
    }

    /** The operator's cost, from this change until its result is there and the operator has come to rest. */
    void operator(String step, Runnable change, BooleanSupplier done) {
        AuditLog audit = installation.audit();
        double cpu = operator.cpuSeconds();
        change.run();
        settle(step, done);
        results.accept(step, new Cost(operator.cpuSeconds() - cpu, Requests.in(audit)));
    }

    /** @param exitCode the one that it has to end with */
    void command(String step, Command command, int exitCode) {
        AuditLog audit = cluster.audit(ControlPlane.ADMIN);
        double cpu = cpuOfEndedChildren();
        Result result = command.run();
        double used = cpuOfEndedChildren() - cpu;
        if (result.exitCode() != exitCode) {
            throw new IllegalStateException(step + " ended with " + result);
        }
        results.accept(step, new Cost(used, Requests.in(audit)));
    }

    /** Also for what only prepares the next step. */
    void settle(String step, BooleanSupplier done) {
        long end = System.nanoTime() + PATIENCE.toNanos();
        double before = -1;
        while (System.nanoTime() - end < 0) {
            Metrics metrics = operator.metrics();
            double now = metrics.sum("profile_operator_reconcile_seconds_count");
            if (now == before && metrics.sum("profile_operator_queue_depth") == 0 && done.getAsBoolean()) {
                return;
            }
            before = now;
            Io.unchecked(() -> {
                Thread.sleep(QUIET.toMillis());
                return null;
            });
        }
        throw new IllegalStateException("\"" + step + "\" did not end:\n" + operator.logTail());
    }

    /** Linux's cutime and cstime, which are in hundredths of a second. */
    private static double cpuOfEndedChildren() {
        String stat = Io.read(Path.of("/proc/self/stat"));
        String[] afterName = stat.substring(stat.lastIndexOf(')') + 2).split(" ", -1);
        return (Long.parseLong(afterName[13]) + Long.parseLong(afterName[14])) / 100.0;
    }
}
