package org.kubeflow.profiles.e2e;

import static org.assertj.core.api.Assertions.assertThat;
import static org.kubeflow.profiles.harness.Eventually.consistently;
import static org.kubeflow.profiles.harness.Eventually.eventually;
import static org.kubeflow.profiles.harness.Kind.NAMESPACE;
import static org.kubeflow.profiles.harness.Kind.PROFILE;
import static org.kubeflow.profiles.harness.Kind.PROFILE_CLASS;
import static org.kubeflow.profiles.harness.Kind.RESOURCE_QUOTA;

import java.time.Duration;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.kubeflow.profiles.harness.Api;
import org.kubeflow.profiles.harness.Json;
import org.kubeflow.profiles.harness.ProfileClasses;
import org.kubeflow.profiles.harness.Result;

/** A class's budget, under concurrent workers and restarts. */
class BudgetIT extends NamespaceSuite {
    @Test
    void twelveOfThreeOnABudgetOfTenGiveThreeWhateverStrikes() {
        var classes = new ProfileClasses(api);
        classes.create("ten", "budget: {hard: {pods: '10'}}");
        List<String> names = IntStream.range(10, 22).mapToObj(i -> "rush-" + i).toList();
        names.parallelStream().forEach(name -> profiles.create(name, ADA, spec("ten", 3)));
        operator.stop();
        operator.start();
        eventually(() -> assertThat(
                        names.stream().collect(Collectors.groupingBy(this::reasonOf, Collectors.counting())))
                .isEqualTo(Map.of("Provisioned", 3L, "BudgetExceeded", 9L)));
        assertThat(api.names(NAMESPACE, "")).filteredOn(names::contains).hasSize(3);
        eventually(() -> assertThat(api.get(PROFILE_CLASS, "ten").at("/status/budget"))
                .isEqualTo(Json.yaml("{granted: {pods: '9', profiles: '3'}, left: {pods: '1'}}")));

        List<String> waiting = names.stream()
                .filter(name -> !api.exists(NAMESPACE, name))
                .sorted(Comparator.comparing(name -> api.text(PROFILE, name, "/metadata/creationTimestamp")))
                .toList();
        assertThat(profiles.awaitReason(waiting.get(0), "BudgetExceeded")).contains("is left");
        profiles.delete(names.stream()
                .filter(name -> !waiting.contains(name))
                .findFirst()
                .orElseThrow());
        profiles.awaitReady(waiting.get(0));

        classes.edit("ten", "budget: {hard: {pods: '1'}}");
        operator.restart();
        consistently(
                Duration.ofSeconds(2),
                () -> assertThat(names)
                        .filteredOn(name -> reasonOf(name).equals("Provisioned"))
                        .hasSize(3));
    }

    @Test
    void aProfileThatAsksForTooMuchKeepsItsQuotaAndItsAccess() {
        new ProfileClasses(api).create("each", "budget: {per: Owner, hard: {pods: '5'}}");
        profiles.create("adas", ADA, spec("each", 4));
        profiles.create("bobs", BOB, spec("each", 5));
        Stream.of("adas", "bobs").forEach(profiles::awaitReady);

        profiles.edit(
                "adas",
                "{resourceQuotaSpec: {hard: {pods: '6'}}, contributors: [{kind: User, name: %s, role: view}]}",
                BOB);
        profiles.awaitReason("adas", "BudgetExceeded");
        awaitAccess(BOB, "adas");
        api.delete(RESOURCE_QUOTA, "adas/kf-resource-quota");
        assertThat(api.awaitPresent(RESOURCE_QUOTA, "adas/kf-resource-quota")
                        .at("/spec/hard/pods")
                        .asText())
                .isEqualTo("4");

        profiles.create("unbounded", ADA, "className: each");
        assertThat(profiles.awaitReason("unbounded", "BudgetExceeded"))
                .contains("needs a quota without scopes for pods");
        assertThat(cluster.cli()
                        .stdin(
                                "{apiVersion: kubeflow.org/v1, kind: Profile, metadata: {name: more}, spec: {owner: {kind: User, name: %s}, className: each, resourceQuotaSpec: {hard: {pods: '1'}}}}"
                                        .formatted(BOB))
                        .run("plan", "-f", "-")
                        .out())
                .contains("BudgetExceeded");
        assertThat(cluster.cli()
                        .run("usage", "--by", "class", "-o", "csv")
                        .orThrow()
                        .lines())
                .contains("each,pods,9,0,2");
    }

    @Test
    void usageServesAnAuditorWhoMayNotListNamespaces() {
        profiles.create("audited", ADA, "resourceQuotaSpec: {hard: {pods: '7'}}");
        profiles.awaitReady("audited");
        cluster.kubectl(
                "create",
                "clusterrole",
                "auditor",
                "--verb=get,list",
                "--resource=profiles.kubeflow.org,profileclasses.kubeflow.org,resourcequotas");
        cluster.kubectl("create", "clusterrolebinding", "auditor", "--clusterrole=auditor", "--user=auditor");
        cluster.user("auditor").awaitAllowed("list", "resourcequotas", "");

        Result result = cluster.cli().run("usage", "--as", "auditor", "-o", "csv");

        assertThat(result.orThrow()).contains("audited", ",pods,7,");
        assertThat(result.err()).contains("pending deletion are left out");
    }

    @Test
    void useAboveALoweredQuotaIsChargedUntilItEnds() {
        String quota = "{className: claims, resourceQuotaSpec: {hard: {secrets: '%d'}}}";
        new ProfileClasses(api).create("claims", "budget: {hard: {secrets: '4'}}");
        profiles.create("hoarder", ADA, quota, 3);
        profiles.awaitReady("hoarder");
        setUse("hoarder", 3);
        profiles.edit("hoarder", quota, 1);
        profiles.awaitReady("hoarder");

        eventually(() -> assertThat(api.text(PROFILE_CLASS, "claims", "/status/budget/left/secrets"))
                .isEqualTo("1"));
        profiles.create("patient", BOB, quota, 2);
        assertThat(profiles.awaitReason("patient", "BudgetExceeded")).contains("1 of 4 is left");

        setUse("hoarder", 2);
        profiles.awaitReady("patient");
    }

    /** No quota controller runs here. */
    private void setUse(String namespace, int secrets) {
        api.request(
                "PATCH",
                RESOURCE_QUOTA.path(namespace + "/kf-resource-quota") + "/status",
                Api.MERGE_PATCH,
                Json.yaml("status: {used: {secrets: '%d'}}", secrets).toString());
    }

    private String reasonOf(String profile) {
        return profiles.condition(profile, "Ready").path("reason").asText();
    }

    private static String spec(String className, int pods) {
        return "{className: %s, resourceQuotaSpec: {hard: {pods: '%d'}}}".formatted(className, pods);
    }
}
