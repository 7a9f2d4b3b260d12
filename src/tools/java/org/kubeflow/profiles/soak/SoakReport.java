package org.kubeflow.profiles.soak;

import static org.assertj.core.api.Assertions.assertThat;

import java.time.Duration;
import java.util.Collections;
import java.util.List;
import java.util.Locale;
import org.kubeflow.profiles.harness.Program;

/** Runs a soak, prints its figures, and holds them against the targets for time and memory. */
public final class SoakReport {
    private static final Duration CONVERGENCE_TARGET = Duration.ofMinutes(1);
    private static final double FLAT = 1.1;
    /** With fewer, the last process is still filling its heap for the first time. */
    private static final int FAULTS_TO_JUDGE_MEMORY = 400;

    private SoakReport() {}

    public static void main(String[] arguments) {
        if (arguments.length != 2 || !arguments[0].matches("\\d{1,18}") || !arguments[1].matches("[1-9]\\d{1,4}")) {
            System.err.println("Usage: make soak SEED=<whole number> FAULTS=<10 to 99999>");
            System.exit(2);
        }
        int faults = Integer.parseInt(arguments[1]);
        System.out.printf("Seed %s, %d faults, logs in target/logs/soak%n", arguments[0], faults);
        long start = System.nanoTime();
        Soak.Outcome outcome = Soak.run("soak", Long.parseLong(arguments[0]), faults);
        List<Double> memory = outcome.memory();
        // Garbage makes the peaks differ by a quarter. A leak would raise the lows, which follow the full collections.
        double before = Collections.min(memory.subList(faults * 3 / 4, faults * 7 / 8));
        double last = Collections.min(memory.subList(faults * 7 / 8, memory.size()));
        System.out.printf(
                Locale.ROOT,
                """
                faults       %s
                proxy        %d calls mistreated
                actions      %d: %s
                convergence  %.1f s after the last fault, to the %d objects of plan --offline
                bystander    %d owner changes: median %.2f s, slowest %.1f s
                RssAnon      %.1f MiB at the start, %.1f MiB at the end
                             at most %.1f MiB; lows of %.1f and then %.1f MiB in the last two eighths, which have no kill
                duration     %.0f s
                """,
                outcome.faults(),
                outcome.mistreatedCalls(),
                outcome.actions().values().stream().mapToInt(count -> count).sum(),
                outcome.actions(),
                outcome.convergence().toMillis() / 1e3,
                outcome.objects(),
                outcome.bystander().size(),
                outcome.bystander().get(outcome.bystander().size() / 2).toMillis() / 1e3,
                Collections.max(outcome.bystander()).toMillis() / 1e3,
                memory.get(0),
                memory.get(memory.size() - 1),
                Collections.max(memory),
                before,
                last,
                (System.nanoTime() - start) / 1e9);
        assertThat(outcome.convergence()).as("time to converge").isLessThan(CONVERGENCE_TARGET);
        if (faults >= FAULTS_TO_JUDGE_MEMORY && Program.selected() == Program.NATIVE) {
            assertThat(last).as("the last low, in MiB").isLessThan(before * FLAT);
        }
        System.out.println("Passed");
    }
}
