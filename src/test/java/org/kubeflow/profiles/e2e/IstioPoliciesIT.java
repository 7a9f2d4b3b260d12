package org.kubeflow.profiles.e2e;

import static org.assertj.core.api.Assertions.assertThat;
import static org.kubeflow.profiles.harness.Eventually.eventually;
import static org.kubeflow.profiles.harness.Kind.AUTHORIZATION_POLICY;
import static org.kubeflow.profiles.harness.Kind.NAMESPACE;

import java.util.List;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.kubeflow.profiles.harness.Addon;

/** On a mesh that is not Kubeflow's, the first ALLOW policy in a namespace shuts out all that it does not name. */
class IstioPoliciesIT extends NamespaceSuite {
    private static final String CONTRIBUTOR = "contributors: [{kind: User, name: " + BOB + ", role: view}]";

    @Override
    protected List<Addon> addons() {
        return List.of(Addon.ISTIO);
    }

    @Test
    void anImportedNamespaceGetsPoliciesOnlyOnRequest() {
        api.create(NAMESPACE, "shop", "metadata: {annotations: {%simport: shop}}", OURS);
        Stream.of("shop", "fresh").forEach(name -> profiles.create(name, ADA, CONTRIBUTOR));
        Stream.of("shop", "fresh").forEach(profiles::awaitReady);

        assertThat(api.names(AUTHORIZATION_POLICY, "shop")).isEmpty();
        assertThat(reason("shop")).isEqualTo("NamespaceImported");
        assertThat(api.names(AUTHORIZATION_POLICY, "fresh")).hasSize(2);
        assertThat(reason("fresh")).isEmpty();

        operator.set("istio.policies", "always").restart();
        eventually(() -> assertThat(reason("shop")).isEmpty());
        assertThat(api.names(AUTHORIZATION_POLICY, "shop")).hasSize(2);

        operator.set("istio.policies", "auto").restart();
        profiles.edit("shop", "{contributors: null, owner: {name: kim@example.test}}");
        profiles.awaitReady("shop");
        assertThat(api.list(AUTHORIZATION_POLICY, "shop"))
                .as("those that exist are kept in repair")
                .singleElement()
                .extracting(policy -> policy.path("spec").toString())
                .asString()
                .contains("kim@")
                .doesNotContain(ADA);

        operator.set("istio.policies", "never").restart();
        eventually(() -> assertThat(List.of(reason("shop"), reason("fresh"))).containsOnly("PoliciesDisabled"));
        assertThat(api.list(AUTHORIZATION_POLICY, "")).isEmpty();
    }

    private String reason(String profile) {
        return profiles.condition(profile, "IstioPolicies").path("reason").asText();
    }
}
