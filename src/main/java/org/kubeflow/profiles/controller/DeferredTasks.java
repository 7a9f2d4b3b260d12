package org.kubeflow.profiles.controller;

import io.fabric8.kubernetes.client.utils.Utils;
import java.util.concurrent.LinkedBlockingQueue;
import java.util.concurrent.RejectedExecutionException;
import java.util.concurrent.ThreadPoolExecutor;
import java.util.concurrent.TimeUnit;
import java.util.function.BooleanSupplier;

/** Puts off what nobody waits for while Profiles wait for a worker. What is put off is lost if the process ends. */
final class DeferredTasks {
    private static final long LOOK_MILLIS = 100;

    private final BooleanSupplier busy;
    private final ThreadPoolExecutor later;

    /** @param capacity beyond this many tasks, each is done at once */
    DeferredTasks(BooleanSupplier busy, int capacity) {
        this.busy = busy;
        later = new ThreadPoolExecutor(
                0, 1, 1, TimeUnit.SECONDS, new LinkedBlockingQueue<>(capacity), Utils.daemonThreadFactory(this));
    }

    void run(Runnable task) {
        if (!busy.getAsBoolean()) {
            task.run();
            return;
        }
        try {
            later.execute(() -> runWhenIdle(task));
        } catch (RejectedExecutionException full) {
            task.run();
        }
    }

    private void runWhenIdle(Runnable task) {
        try {
            while (busy.getAsBoolean()) {
                Thread.sleep(LOOK_MILLIS);
            }
            task.run();
        } catch (InterruptedException e) {
            Thread.currentThread().interrupt();
        }
    }
}
