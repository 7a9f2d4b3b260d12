package org.kubeflow.profiles.bench;

import org.kubeflow.profiles.harness.Cluster;

/** The seconds that plain clients need to provision the load, and then to edit each of its quotas. */
record Floor(double provisioning, double quotaEdit) {
    private static final Load WARM_UP = new Load("warm-up", 100);

    static Floor measure(Cluster cluster, Load load) {
        var client = new PlainClient(cluster.api());
        WARM_UP.forEach(client::provision);
        double provisioning = load.forEach(client::provision);
        load.forEach(name -> client.setPodQuota(name, 10)); // as for the operator, the second edit is the timed one
        return new Floor(provisioning, load.forEach(name -> client.setPodQuota(name, 20)));
    }
}
