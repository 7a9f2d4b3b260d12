package org.kubeflow.profiles.runtime;

import io.fabric8.kubernetes.client.KubernetesClientException;
import io.fabric8.kubernetes.client.utils.Utils;
import java.time.Duration;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.Executors;
import java.util.concurrent.ScheduledExecutorService;
import java.util.concurrent.TimeUnit;
import java.util.stream.Stream;
import org.jboss.logging.Logger;
import org.kubeflow.profiles.api.ApiException;
import org.kubeflow.profiles.apply.StaleReadException;
import org.kubeflow.profiles.config.InvalidSettingException;

/** Runs periodic tasks, one at a time. A failure is logged once, and the task runs again at its next turn. */
final class Scheduler {
    private static final Logger LOG = Logger.getLogger(Scheduler.class);

    private final ScheduledExecutorService executor =
            Executors.newSingleThreadScheduledExecutor(Utils.daemonThreadFactory(this));
    private final CompletableFuture<Void> end = new CompletableFuture<>();

    final class Task implements Runnable {
        private final String name;
        private final Runnable work;
        private volatile String failure = "";

        private Task(String name, Runnable work) {
            this.name = name;
            this.work = work;
        }

        @Override
        public void run() {
            try {
                work.run();
                failure = "";
            } catch (InvalidSettingException | Error e) {
                end.completeExceptionally(e);
            } catch (RuntimeException e) {
                String now = "Could not " + name + ": " + e.getMessage();
                if (!now.equals(failure) && !end.isDone()) {
                    boolean expected = e instanceof ApiException
                            || e instanceof StaleReadException
                            || e instanceof KubernetesClientException;
                    LOG.warn(now, expected ? null : e);
                }
                failure = now;
            }
        }

        /** Why the last run failed; empty if it did not. */
        String failure() {
            return failure;
        }
    }

    /** @param name what the task does, to follow "Could not" */
    Task task(String name, Runnable work) {
        return new Task(name, work);
    }

    void every(Duration period, Runnable task) {
        var unused = executor.scheduleWithFixedDelay(task, 0, period.toMillis(), TimeUnit.MILLISECONDS);
    }

    /** Runs these out of turn, in this order. */
    synchronized void runNow(Runnable... tasks) {
        if (!end.isDone()) {
            Stream.of(tasks).forEach(executor::execute);
        }
    }

    /** Completes on {@link #stop}, and fails with what no later run could fix, such as an invalid setting. */
    CompletableFuture<Void> end() {
        return end;
    }

    synchronized void stop() {
        end.complete(null);
        executor.shutdown();
    }
}
