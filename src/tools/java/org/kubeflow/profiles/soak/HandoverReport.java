package org.kubeflow.profiles.soak;

import java.util.Locale;
import java.util.function.Consumer;
import java.util.stream.IntStream;
import org.kubeflow.profiles.harness.Cluster;
import org.kubeflow.profiles.harness.Installation;
import org.kubeflow.profiles.harness.Operator;
import org.kubeflow.profiles.harness.Overlay;
import org.kubeflow.profiles.harness.Profiles;

/** Times a handover from the signal until a Profile, made once the leader has gone, is ready. */
public final class HandoverReport {
    private final Replicas replicas;
    private final Profiles profiles;
    private int serial;

    private HandoverReport(Cluster cluster) {
        replicas = new Replicas(cluster, Installation.install(cluster, Overlay.DEFAULT));
        profiles = new Profiles(cluster.api());
    }

    public static void main(String[] arguments) {
        try (Cluster cluster = Cluster.start("handover")) {
            var report = new HandoverReport(cluster);
            report.measure("SIGTERM", 9, Operator::stop);
            report.measure("SIGKILL", 3, Operator::kill);
        }
    }

    private void measure(String signal, int rounds, Consumer<Operator> end) {
        double[] seconds =
                IntStream.range(0, rounds).mapToDouble(i -> once(end)).sorted().toArray();
        System.out.printf(
                Locale.ROOT,
                "handover on %s: median %.1f s, slowest %.1f s, of %d%n",
                signal,
                seconds[rounds / 2],
                seconds[rounds - 1],
                rounds);
    }

    private double once(Consumer<Operator> end) {
        replicas.start();
        provision();
        Operator leader = replicas.leader();
        long start = System.nanoTime();
        end.accept(leader);
        provision();
        return (System.nanoTime() - start) / 1e9;
    }

    private void provision() {
        String name = "probe-" + serial++;
        profiles.create(name, "ada@example.test");
        profiles.awaitReady(name);
    }
}
