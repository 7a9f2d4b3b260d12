package org.kubeflow.profiles.runtime;

import io.fabric8.kubernetes.client.KubernetesClientException;
import java.time.Duration;
import java.util.function.Supplier;
import org.jboss.logging.Logger;
import org.kubeflow.profiles.apply.Outdated;
import org.kubeflow.profiles.config.BadSetting;
import org.kubeflow.profiles.platform.ApiException;

/** Work that is due now and then. A failure is logged once, and the work is tried again soon. */
final class Chore {
    private static final Logger LOG = Logger.getLogger(Chore.class);
    private static final Duration RETRY = Duration.ofSeconds(2);

    private final String name;
    private final Supplier<Duration> period;
    private final Runnable work;
    private long lastRun = System.nanoTime();
    private boolean ran;
    private String failure = "";

    Chore(String name, Supplier<Duration> period, Runnable work) {
        this.name = name;
        this.period = period;
        this.work = work;
    }

    Chore(String name, Duration period, Runnable work) {
        this(name, () -> period, work);
    }

    void runIfDue() {
        if (ran && System.nanoTime() - lastRun < (failure.isEmpty() ? period.get() : RETRY).toNanos()) {
            return;
        }
        try {
            work.run();
            failure = "";
        } catch (BadSetting e) {
            throw e;
        } catch (RuntimeException e) {
            String now = "Could not " + name + ": " + e.getMessage();
            if (!now.equals(failure)) {
                LOG.warn(
                        now,
                        e instanceof ApiException || e instanceof Outdated || e instanceof KubernetesClientException
                                ? null
                                : e);
            }
            failure = now;
        }
        ran = true;
        lastRun = System.nanoTime();
    }

    /** Why the last run failed; empty if it did not. */
    String failure() {
        return failure;
    }
}
