package org.kubeflow.profiles.packaging;

import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.kubeflow.profiles.harness.Api;
import org.kubeflow.profiles.harness.ClusterSuite;
import org.kubeflow.profiles.harness.Json;
import org.kubeflow.profiles.harness.Kind;
import org.kubeflow.profiles.harness.ProfileCrd;

/** Before it replaces a CRD, OLM checks every stored object against the new one's OpenAPI rules, without its CEL rules. */
class OlmOverKubeflowIT extends ClusterSuite {
    private static final List<String> STORED = List.of(
            "{}",
            "spec: {}",
            "spec: {owner: {kind: user, name: ada}}",
            "spec: {owner: {kind: '', name: ''}, resourceQuotaSpec: {}}",
            "spec: {owner: {kind: Robot, name: r, namespace: Not_A_Label, apiGroup: any}}",
            "spec: {plugins: [{}, {kind: ''}, {spec: {}}]}",
            "spec: {resourceQuotaSpec: {scopes: [x, x], scopeSelector: {matchExpressions: [{scopeName: '', operator: ''}]}}}",
            "status: {conditions: [{type: Failed, message: m}, {type: Failed}, {status: maybe}, {}]}");

    @Test
    void whatKubeflowsCrdStoredPassesOursAndNewBadValuesAreRefused() {
        var crd = new ProfileCrd(cluster);
        crd.installKubeflows();
        for (int i = 0; i < STORED.size(); i++) {
            api.create(Kind.PROFILE, "old-" + i, STORED.get(i));
            assertThat(patchStatus("old-" + i, STORED.get(i))).isEmpty();
        }
        Kind checked = installOurOpenApiRulesAlone();

        for (JsonNode stored : api.list(Kind.PROFILE, "")) {
            assertThat(new DryRun(api)
                            .create(
                                    checked,
                                    "copy",
                                    ((ObjectNode) stored)
                                            .retain("spec", "status")
                                            .toString()))
                    .as("%s", stored)
                    .isEmpty();
        }
        assertThat(new DryRun(api).create(checked, "copy", "spec: {deletionPolicy: Keep}"))
                .as("the rules are in force")
                .isNotEmpty();

        crd.installOurs();
        for (String name : api.names(Kind.PROFILE, "")) {
            api.patch(
                    Kind.PROFILE,
                    name,
                    "{metadata: {finalizers: [profile-finalizer]}, spec: {deletionPolicy: Retain}}");
            assertThat(patchStatus(name, "status: {conditions: [{type: Ready, status: 'False'}]}"))
                    .isEmpty();
        }
        assertThat(new DryRun(api).create(Kind.PROFILE, "new", STORED.get(2))).contains("spec.owner.kind");
        assertThat(new DryRun(api).create(Kind.PROFILE, "new", "spec: {owner: {kind: User, name: ''}}"))
                .contains("spec.owner.name");
        assertThat(new DryRun(api).patch(Kind.PROFILE, "old-2", "spec: {owner: {kind: group}}"))
                .contains("spec.owner.kind");
        assertThat(patchStatus("old-0", STORED.get(7))).contains("status.conditions");
    }

    /** Under another group, and with no status subresource, so that one request checks a whole object. */
    private Kind installOurOpenApiRulesAlone() {
        ObjectNode crd = Yaml.read(ProfileCrd.OURS).get(0);
        crd.withObject("/metadata").put("name", "profiles.olm.test");
        crd.withObject("/spec").put("group", "olm.test");
        removeEverywhere(crd, List.of("x-kubernetes-validations", "subresources"));
        api.create(Kind.CRD, "", crd);
        cluster.awaitServed();
        return Kind.of("olm.test/v1", "Profile");
    }

    private static void removeEverywhere(JsonNode node, List<String> fields) {
        if (node instanceof ObjectNode object) {
            object.remove(fields);
        }
        node.forEach(child -> removeEverywhere(child, fields));
    }

    private String patchStatus(String name, String yaml) {
        var answer = api.send(
                "PATCH",
                Kind.PROFILE.path(name) + "/status",
                Api.MERGE_PATCH,
                Json.yaml(yaml).toString());
        return answer.isSuccessful() ? "" : answer.body();
    }
}
