package org.kubeflow.profiles.plan;

import static org.assertj.core.api.Assertions.assertThat;

import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.kubeflow.profiles.controller.InMemoryCluster;
import org.kubeflow.profiles.harness.Profiles;

/** The quotas that the server accepts, and that cannot work as they were meant. The class gives the first two columns. */
class QuotaWarningsTest {
    @ParameterizedTest
    @CsvSource(delimiter = '|', quoteCharacter = '`', textBlock = """
            {}                   | {}          | {pods: '3'}                      | ``
            {}                   | {}          | {limits.memory: 8Gi}             | DefaultsMissing
            {}                   | {}          | {cpu: 50m}                       | DefaultAboveQuota
            {}                   | {pods: '2'} | {pods: '3'}                      | QuotaAboveCeiling
            {requests.cpu: '2'}  | {}          | {cpu: '8'}                       | ResourceGivenTwice
            {cpu: '2'}           | {}          | {requests.cpu: '8'}              | ResourceGivenTwice
            {requests.cpu: '2'}  | {}          | {cpu: 2000m}                     | ``
            {requests.cpu: '2'}  | {}          | {requests.cpu: '8'}              | ``
            """)
    void aConditionWarns(String defaults, String ceiling, String own, String reason) {
        var cluster = new InMemoryCluster("");
        cluster.set("ProfileClass team", """
                spec:
                  resourceQuotaSpec: {hard: %s}
                  maxQuota: %s
                  limitRangeSpec: {limits: [{type: Container, defaultRequest: {cpu: 100m}}]}
                """, defaults, ceiling)
                .set(
                        "Profile vision",
                        "spec: {owner: {kind: User, name: ada}, className: team, resourceQuotaSpec: {hard: %s}}",
                        own)
                .reconcile("vision");

        assertThat(cluster.readiness("vision")).startsWith("Provisioned");
        assertThat(Profiles.conditionOf(cluster.get("Profile vision"), "QuotaUsable")
                        .path("reason")
                        .asText())
                .isEqualTo(reason);
    }
}
