package org.kubeflow.profiles.harness;

import java.util.List;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.TestInstance;

/** A test class with a control plane of its own, shared by its tests. Logs stay in target/logs/CLASS. */
@TestInstance(TestInstance.Lifecycle.PER_CLASS)
public abstract class ClusterSuite {
    protected Cluster cluster;
    protected Api api;

    protected List<Addon> addons() {
        return List.of();
    }

    @BeforeAll
    protected final void startCluster() {
        cluster = Cluster.start(getClass().getSimpleName());
        api = cluster.api();
        addons().forEach(cluster::add);
    }

    @AfterAll
    protected final void stopCluster() {
        if (cluster != null) {
            cluster.close();
        }
    }
}
