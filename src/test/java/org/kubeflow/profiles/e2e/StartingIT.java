package org.kubeflow.profiles.e2e;

import static org.assertj.core.api.Assertions.assertThat;
import static org.kubeflow.profiles.harness.Kind.PROFILE;
import static org.kubeflow.profiles.harness.Kind.SERVICE_ACCOUNT;

import java.time.Instant;
import java.time.temporal.ChronoUnit;
import java.util.List;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.kubeflow.profiles.harness.AuditLog;
import org.kubeflow.profiles.harness.Fault;
import org.kubeflow.profiles.harness.FaultProxy;

/** What is served before the caches are full. Here one of them cannot fill. */
class StartingIT extends NamespaceSuite {
    private FaultProxy proxy;

    @Override
    protected void startOperator() {
        proxy = cluster.newProxy();
        operator.through(proxy).start();
    }

    @Test
    void revocationsDeletionsAndNewProfilesDoNotWait() {
        List<String> names = List.of("handed-on", "deleted", "expiring", "steady");
        names.forEach(name -> profiles.create(name, ADA));
        profiles.edit(
                "expiring", "expiresAt: '%s'", Instant.now().plusSeconds(8).truncatedTo(ChronoUnit.SECONDS));
        names.forEach(profiles::awaitObserved);
        profiles.awaitReady("steady");
        operator.stop();
        profiles.setOwner("handed-on", BOB);
        api.delete(PROFILE, "deleted");
        AuditLog audit = installation.audit();

        try (Fault fault =
                proxy.fail(call -> call.path().equals(SERVICE_ACCOUNT.collection("")), 500, FaultProxy.ALWAYS)) {
            operator.launch().awaitLive();
            fault.awaitHit();
            profiles.create("newcomer", BOB);

            Stream.of("handed-on", "deleted", "expiring").forEach(name -> awaitNoAccess(ADA, name));
            api.awaitGone(PROFILE, "deleted");
            Stream.of("handed-on", "newcomer").forEach(profiles::awaitReady);
            assertThat(operator.get("/q/health/ready").statusCode()).isEqualTo(503);
        }

        operator.awaitReady();
        awaitNamespaceWatch();
        assertThat(writesTo("steady", audit)).isEmpty();
    }
}
