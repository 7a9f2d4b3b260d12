package org.kubeflow.profiles.harness;

import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.extension.AfterTestExecutionCallback;
import org.junit.jupiter.api.extension.RegisterExtension;

/** A test class with the operator installed and running, shared by its tests: give each Profile its own name. */
public abstract class OperatorSuite extends ClusterSuite {
    protected Installation installation;
    protected Operator operator;
    protected Profiles profiles;

    @RegisterExtension
    final AfterTestExecutionCallback showLogsOnFailure = context -> {
        if (context.getExecutionException().isPresent()) {
            System.err.println(context.getDisplayName() + " failed; logs are in "
                    + cluster.workspace().logs());
            installation.operators().forEach(replica -> System.err.println(replica.logTail()));
        }
    };

    protected Overlay overlay() {
        return Overlay.DEFAULT;
    }

    /** Override to give settings or a proxy first, or to leave starting to the tests. */
    protected void startOperator() {
        operator.start();
    }

    @BeforeAll
    protected final void install() {
        profiles = new Profiles(api);
        installation = Installation.install(cluster, overlay());
        operator = installation.newOperator();
        startOperator();
    }
}
