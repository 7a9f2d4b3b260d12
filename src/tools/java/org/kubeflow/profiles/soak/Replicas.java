package org.kubeflow.profiles.soak;

import static org.assertj.core.api.Assertions.assertThat;
import static org.kubeflow.profiles.harness.Eventually.eventually;

import java.util.LinkedHashMap;
import java.util.Map;
import org.kubeflow.profiles.harness.Api;
import org.kubeflow.profiles.harness.Call;
import org.kubeflow.profiles.harness.Cluster;
import org.kubeflow.profiles.harness.Fault;
import org.kubeflow.profiles.harness.FaultProxy;
import org.kubeflow.profiles.harness.Installation;
import org.kubeflow.profiles.harness.Kind;
import org.kubeflow.profiles.harness.Operator;

/** Two replicas, each behind a proxy that counts its writes, since the API server sees one account. */
public final class Replicas {
    private static final String LEASE = "kubeflow-profile-controller";

    private final Api api;
    private final String lease;
    private final Map<Operator, Fault> writes = new LinkedHashMap<>();

    public Replicas(Cluster cluster, Installation installation) {
        api = cluster.api();
        lease = installation.namespace() + "/" + LEASE;
        for (int i = 0; i < 2; i++) {
            FaultProxy proxy = cluster.newProxy();
            writes.put(installation.newOperator().through(proxy), proxy.count(Call::isWrite));
        }
    }

    /** Starts those that do not run, and waits until both are ready and one leads. */
    public void start() {
        writes.keySet().stream().filter(replica -> !replica.isRunning()).forEach(Operator::launch);
        writes.keySet().forEach(Operator::awaitReady);
        eventually(() -> assertThat(holder()).isNotEmpty());
    }

    public Operator leader() {
        return replica(true);
    }

    public Operator standby() {
        return replica(false);
    }

    /** The name in the Lease; empty while nobody holds it. */
    public String holder() {
        return api.text(Kind.LEASE, lease, "/spec/holderIdentity");
    }

    public int writesBy(Operator replica) {
        return writes.get(replica).hits();
    }

    private Operator replica(boolean holdsLease) {
        String holder = holder();
        return writes.keySet().stream()
                .filter(replica -> replica.name().equals(holder) == holdsLease)
                .findFirst()
                .orElseThrow();
    }
}
