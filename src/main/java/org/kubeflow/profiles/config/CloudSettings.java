package org.kubeflow.profiles.config;

import java.util.List;
import java.util.function.Predicate;

/**
 * Which cloud identities the operator may edit. A cloud with an empty list is never contacted.
 *
 * @param awsProvider empty for the one that the issuer of the operator's own token gives
 */
public record CloudSettings(
        List<String> awsRoles, String awsProvider, List<String> gcpAccounts, String gcpPool, String gcpEndpoint) {

    static CloudSettings of(GivenSettings given) {
        OperatorConfig config = given.config();
        Predicate<String> pattern = text ->
                text.replace("<profile>", "x").replace("<namespace>", "x").matches("[^<>\\s]+");
        String expected = "a pattern, with *, <profile> or <namespace>";
        List<String> accounts = given.read(config.gcpAccounts()).list("", pattern, expected);
        return new CloudSettings(
                given.read(config.awsRoles()).list("", pattern, expected),
                given.read(config.awsProvider())
                        .text(
                                "",
                                arn -> arn.matches("|arn:[a-z-]+:iam::\\d{12}:oidc-provider/\\S+"),
                                "the ARN of an OIDC provider"),
                accounts,
                given.read(config.gcpPool())
                        .text(
                                "",
                                pool -> pool.isEmpty()
                                        ? accounts.isEmpty()
                                        : pool.matches("[a-z0-9][a-z0-9.:-]{0,200}"),
                                "the cluster's workload pool, such as PROJECT.svc.id.goog, which plugins.gcp.allowed-accounts needs"),
                given.read(config.gcpEndpoint())
                        .text(
                                "https://iam.googleapis.com",
                                url -> url.matches("https?://[^\\s?#]+"),
                                "an http or https URL")
                        .replaceFirst("(/v1)?/*$", ""));
    }
}
