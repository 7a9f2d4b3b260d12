package org.kubeflow.profiles.e2e;

import static org.assertj.core.api.Assertions.assertThat;
import static org.kubeflow.profiles.harness.Eventually.eventually;
import static org.kubeflow.profiles.harness.Kind.PROFILE;
import static org.kubeflow.profiles.harness.Kind.PROFILE_GROUP;
import static org.kubeflow.profiles.harness.Kind.SERVICE_ACCOUNT;

import java.time.Instant;
import java.time.temporal.ChronoUnit;
import java.util.List;
import java.util.Map;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.kubeflow.profiles.harness.AuditLog;
import org.kubeflow.profiles.harness.Fault;
import org.kubeflow.profiles.harness.FaultProxy;
import org.kubeflow.profiles.harness.ProfileClasses;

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

        try (Fault fault = keepACacheFromFilling()) {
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

    @Test
    void changesToGroupsBlocksAndClassesDoNotWaitEither() {
        var classes = new ProfileClasses(api);
        classes.create("trial", "lifetime: 24h");
        api.create(PROFILE_GROUP, "ml", "spec: {members: [cy, di]}");
        profiles.create("grouped", ADA, "contributors: [{kind: Group, name: ml, role: view}]");
        profiles.create("left", "leaver");
        profiles.create("trial", ADA, "className: trial");
        Stream.of("grouped", "left", "trial").forEach(profiles::awaitReady);
        awaitAccess("cy", "grouped");
        operator.stop();
        api.patch(PROFILE_GROUP, "ml", "spec: {members: [di]}");
        api.create(PROFILE_GROUP, "leavers", "spec: {blocked: true, members: [leaver]}");
        classes.edit("trial", "lifetime: 1s");

        try (Fault fault = keepACacheFromFilling()) {
            operator.launch().awaitLive();
            fault.awaitHit();

            Map.of("cy", "grouped", "leaver", "left", ADA, "trial").forEach(this::awaitNoAccess);
            assertThat(hasAccess("di", "grouped")).isTrue();
            assertThat(operator.get("/q/health/ready").statusCode()).isEqualTo(503);
        }
        operator.awaitReady();
    }

    @Test
    void norDoADeletedGroupAndALongListOfBlocks() {
        List<String> leavers =
                IntStream.range(0, 40).mapToObj(i -> "leaver-" + i).toList();
        api.create(PROFILE_GROUP, "dissolved", "spec: {members: [eli]}");
        profiles.create("dissolved", ADA, "contributors: [{kind: Group, name: dissolved, role: view}]");
        profiles.create("emptied", leavers.get(33));
        Stream.of("dissolved", "emptied").forEach(profiles::awaitReady);
        eventually(() -> assertThat(api.text(PROFILE, "dissolved", "/status/hasGroupMembers"))
                .isEqualTo("true"));
        awaitAccess("eli", "dissolved");
        operator.stop();
        api.delete(PROFILE_GROUP, "dissolved");
        api.create(PROFILE_GROUP, "many", "spec: {blocked: true, members: %s}", leavers);

        try (Fault fault = keepACacheFromFilling()) {
            operator.launch().awaitLive();
            fault.awaitHit();

            Map.of("eli", "dissolved", leavers.get(33), "emptied").forEach(this::awaitNoAccess);
            assertThat(operator.get("/q/health/ready").statusCode()).isEqualTo(503);
        }
        operator.awaitReady();
    }

    private Fault keepACacheFromFilling() {
        return proxy.fail(call -> call.path().equals(SERVICE_ACCOUNT.collection("")), 500, FaultProxy.ALWAYS);
    }
}
