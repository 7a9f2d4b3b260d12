package org.kubeflow.profiles.runtime;

import java.util.concurrent.atomic.AtomicBoolean;
import java.util.function.BooleanSupplier;

/**
 * Says whether this replica may write, and remembers a "no". A reconciliation that is turned away is dropped, and a Lease can
 * lapse and be renewed between two looks of the supervisor.
 */
final class WriteGate {
    private final BooleanSupplier open;
    private final AtomicBoolean turnedAway = new AtomicBoolean();

    WriteGate(BooleanSupplier open) {
        this.open = open;
    }

    boolean admits() {
        boolean admits = open.getAsBoolean();
        if (!admits) {
            turnedAway.set(true);
        }
        return admits;
    }

    /** True once after the gate has turned work away and is open again. */
    boolean hasReopened() {
        return open.getAsBoolean() && turnedAway.getAndSet(false);
    }
}
