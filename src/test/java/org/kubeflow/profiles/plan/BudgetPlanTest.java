package org.kubeflow.profiles.plan;

import static org.assertj.core.api.Assertions.assertThat;

import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;
import org.kubeflow.profiles.api.WellKnown;
import org.kubeflow.profiles.controller.InMemoryCluster;

/** What fits a budget of 4 CPUs and two Profiles, of which Ada's first has 3 CPUs. */
class BudgetPlanTest {
    private final InMemoryCluster cluster = new InMemoryCluster("deletion-delay=1h");

    @BeforeEach
    void provision() {
        cluster.set("ProfileClass pool", "spec: {budget: {hard: {requests.cpu: '4'}, maxProfiles: 2}}");
        assertThat(ask("first", "ada", "{hard: {cpu: '3'}}")).startsWith("Provisioned");
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', quoteCharacter = '`', textBlock = """
   {}                         | bob | {hard: {cpu: '1'}}                        | Provisioned
   {}                         | bob | {hard: {requests.cpu: 1001m}}             | 1 of 4 is left
   {}                         | bob | {hard: {limits.cpu: '1'}}                 | needs a quota without scopes
   {}                         | bob | {hard: {cpu: '1'}, scopes: [Terminating]} | needs a quota without scopes
   {maxProfiles: 1}           | bob | {hard: {cpu: '1'}}                        | allows 1 Profiles
   {per: Owner}               | bob | {hard: {cpu: '4'}}                        | Provisioned
   {per: Owner}               | ada | {hard: {cpu: '2'}}                        | for ada
   """)
    void aNewProfile(String budget, String owner, String quota, String verdict) {
        cluster.set("ProfileClass pool", "spec: {budget: %s}", budget);

        assertThat(ask("second", owner, quota)).contains(verdict);
        assertThat(cluster.exists("Namespace second")).isEqualTo(verdict.equals("Provisioned"));
    }

    @Test
    void useAboveALoweredQuotaIsStillCharged() {
        cluster.set("ResourceQuota first/kf-resource-quota", "status: {used: {cpu: '3'}}");
        ask("first", "ada", "{hard: {cpu: '1'}}");

        assertThat(ask("second", "bob", "{hard: {cpu: '2'}}")).startsWith("BudgetExceeded");
    }

    @Test
    void aNamespaceThatWaitsForItsDeletionIsStillCharged() {
        cluster.delete("Profile first").reconcile("first");

        assertThat(ask("second", "bob", "{hard: {cpu: '2'}}")).startsWith("BudgetExceeded");
        assertThat(ask("first", "ada", "{hard: {cpu: '3'}}")).startsWith("Provisioned");
    }

    @Test
    void aLoweredBudgetTakesNothingAwayAndAllowsLess() {
        cluster.set("ProfileClass pool", "spec: {budget: {hard: {requests.cpu: '1'}}}");

        assertThat(ask("first", "ada", "{hard: {cpu: '4'}}")).startsWith("BudgetExceeded");
        assertThat(cluster.get("ResourceQuota first/kf-resource-quota")
                        .at("/spec/hard/cpu")
                        .asText())
                .isEqualTo("3");
        assertThat(ask("first", "ada", "{hard: {cpu: '2'}}")).startsWith("Provisioned");
    }

    @Test
    void aQuotaNamedLikeTheCountOfProfilesTakesOne() {
        ask("first", "ada", "{hard: {cpu: '3', profiles: '1000'}}");

        assertThat(ask("second", "bob", "{hard: {cpu: '1'}}")).startsWith("Provisioned");
    }

    @Test
    void aNamespaceThatJoinsBringsWhatItUses() {
        cluster.set("Profile second", "spec: {owner: {kind: User, name: bob}, resourceQuotaSpec: {hard: {cpu: '50'}}}")
                .reconcile("second");
        cluster.set("ResourceQuota second/kf-resource-quota", "status: {used: {cpu: '50'}}");

        assertThat(ask("second", "bob", "{hard: {cpu: '1'}}")).contains("asks for 50");
    }

    @ParameterizedTest
    @ValueSource(strings = {"locked: true", "expiresAt: '1960-01-01T00:00:00Z'"})
    void aClosedProfileIsChargedToANewDefaultClassBeforeItIsReconciled(String closing) {
        String spec = "spec: {owner: {kind: User, name: bob}, resourceQuotaSpec: {hard: {cpu: '3'}}}";
        cluster.set("Profile closed", spec)
                .set("Profile closed", "spec: {%s}", closing)
                .reconcile("closed");
        cluster.set(
                "ProfileClass everybody",
                "{metadata: {annotations: {%s: 'true'}}, spec: {budget: {hard: {cpu: '4'}}}}",
                WellKnown.IS_DEFAULT_CLASS);

        cluster.set("Profile late", spec).reconcile("late");

        assertThat(cluster.readiness("late")).contains("1 of 4 is left");
    }

    private String ask(String profile, String owner, String quota) {
        cluster.set(
                        "Profile " + profile,
                        "spec: {owner: {kind: User, name: %s}, className: pool, resourceQuotaSpec: %s}",
                        owner,
                        quota)
                .reconcile(profile);
        return cluster.readiness(profile);
    }
}
