package org.kubeflow.profiles.bench;

import org.kubeflow.profiles.harness.Cluster;

/** Plain clients making the same writes as the operator, on a control plane of their own. Times are in seconds. */
final class Floor {
    private final Cluster cluster;
    private final PlainClient client;

    Floor(Cluster cluster) {
        this.cluster = cluster;
        client = new PlainClient(cluster.api());
        client.provision("first"); // the server holds back the first write to a new CRD for two seconds
    }

    double provision(Load load) {
        return load.forEach(client::provision);
    }

    double editQuotas(Load load, int pods) {
        return load.forEach(name -> client.setPodQuota(name, pods));
    }

    double serverCpu() {
        return cluster.controlPlane().apiServerCpuSeconds();
    }
}
