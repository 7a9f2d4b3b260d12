package org.kubeflow.profiles.runtime;

import io.fabric8.kubernetes.client.extended.leaderelection.resourcelock.LeaderElectionRecord;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/** Notices when the Lease is as it was earlier. That shows a restore of etcd, however short its outage and whatever the revision. */
final class LeaseHistory {
    private @Nullable LeaderElectionRecord latest;
    private boolean wentBack;

    /** For each record that was read, or written. Only one holder's times are compared, since clocks differ. */
    synchronized void saw(LeaderElectionRecord record) {
        if (latest != null) {
            wentBack |= record.getLeaderTransitions() < latest.getLeaderTransitions()
                    || (Objects.equals(record.getHolderIdentity(), latest.getHolderIdentity())
                            && millisOf(record) < millisOf(latest));
        }
        latest = record;
    }

    /** True once for each time. */
    synchronized boolean hasGoneBack() {
        boolean answer = wentBack;
        wentBack = false;
        return answer;
    }

    private static long millisOf(LeaderElectionRecord record) {
        return record.getRenewTime() == null
                ? 0
                : record.getRenewTime().toInstant().toEpochMilli();
    }
}
