package org.kubeflow.profiles.bench;

import org.kubeflow.profiles.harness.AuditLog;
import org.kubeflow.profiles.harness.Cluster;
import org.kubeflow.profiles.harness.Installation;
import org.kubeflow.profiles.harness.Operator;

/** Reports what the operator spends from the meter's creation on. */
final class Meter {
    private final Cluster cluster;
    private final Operator operator;
    private final AuditLog audit;
    private final double ownCpu;
    private final double serverCpu;
    private final double reconciliations;

    Meter(Cluster cluster, Installation installation, Operator operator) {
        this.cluster = cluster;
        this.operator = operator;
        reconciliations = reconciliations();
        audit = installation.audit();
        ownCpu = operator.cpuSeconds();
        serverCpu = cluster.controlPlane().apiServerCpuSeconds();
    }

    void reportCpu() {
        Report.row(
                "  CPU time",
                "operator %.2f s; API server %.1f s",
                operator.cpuSeconds() - ownCpu,
                cluster.controlPlane().apiServerCpuSeconds() - serverCpu);
    }

    /** @param each what the work consists of, such as "Profile" */
    void reportWork(int count, String each) {
        Report.row("  reconciliations", "%.2f for each %s", (reconciliations() - reconciliations) / count, each);
        Requests requests = Requests.in(audit);
        Report.row(
                "  requests",
                "%.2f for each %s, besides %d in all for its own Lease",
                (double) requests.total() / count,
                each,
                requests.forOwnLease());
        requests.bySort().forEach((sort, times) -> Report.row("    " + sort, "%d", times));
    }

    private double reconciliations() {
        return operator.metrics().sum("profile_operator_reconcile_seconds_count");
    }
}
