package org.kubeflow.profiles.bench;

import java.util.HashMap;
import java.util.Map;
import java.util.function.BiConsumer;
import java.util.stream.Stream;
import org.kubeflow.profiles.harness.Addon;
import org.kubeflow.profiles.harness.Cluster;
import org.kubeflow.profiles.harness.Installation;
import org.kubeflow.profiles.harness.Operator;
import org.kubeflow.profiles.harness.Overlay;

/**
 * Takes every feature and command through a tenth of the Profiles and through all of them, each on a fresh control plane.
 * A ratio far above ten shows a cost that grows faster than its work.
 */
final class GrowthScenario {
    /** What one tick of the CPU's clock is worth. */
    private static final double LEAST_SECONDS = 0.01;

    /** Each sort of request that grows by more is named. */
    private static final int SUSPICIOUS_RATIO = 12;

    private GrowthScenario() {}

    static void run(int profiles) {
        // Fewer leave no queue behind the first in line.
        int usual = Math.max(2, profiles / 10);
        Report.row("growth", "from %d Profiles to %d", usual, 10 * usual);
        Map<String, CostMeter.Cost> before = new HashMap<>();
        measure(usual, before::put);
        measure(10 * usual, (step, cost) -> report(step, before.get(step), cost));
    }

    private static void measure(int size, BiConsumer<String, CostMeter.Cost> results) {
        try (Cluster cluster = Cluster.start("bench-growth-" + size)) {
            cluster.add(Addon.SCC);
            cluster.controlPlane().enforceQuotas();
            Installation installation = Installation.install(cluster, Overlay.DEFAULT);
            Stream.of("scc", "secrets", "personal-profiles")
                    .forEach(component -> installation.addComponent(Overlay.DEFAULT, component));
            cluster.restartControllers();
            Operator operator = installation
                    .newOperator()
                    .set("deletion-delay", "7d")
                    .set("scc.uid-range", "1000-999999")
                    .set("metrics.per-profile", "true")
                    .start();
            new GrowthSteps(
                            cluster,
                            installation.namespace(),
                            size,
                            new CostMeter(cluster, installation, operator, results))
                    .run();
        }
    }

    private static void report(String step, CostMeter.Cost usual, CostMeter.Cost tenfold) {
        Report.row(
                "  " + step,
                "CPU %5.2f s, %5.2f s: %4.1f times; requests %4d, %5d: %4.1f times",
                usual.cpuSeconds(),
                tenfold.cpuSeconds(),
                tenfold.cpuSeconds() / Math.max(LEAST_SECONDS, usual.cpuSeconds()),
                usual.requests().total(),
                tenfold.requests().total(),
                (double) tenfold.requests().total()
                        / Math.max(1, usual.requests().total()));
        tenfold.requests().bySort().forEach((sort, times) -> {
            long before = usual.requests().bySort().getOrDefault(sort, 0L);
            if (times > SUSPICIOUS_RATIO * Math.max(1, before)) {
                Report.row("    " + sort, "%d, %d", before, times);
            }
        });
    }
}
