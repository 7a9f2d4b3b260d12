package org.kubeflow.profiles.harness;

import static org.assertj.core.api.Assertions.assertThat;
import static org.kubeflow.profiles.harness.Eventually.eventually;
import static org.kubeflow.profiles.harness.Kind.PROFILE_CLASS;

import com.fasterxml.jackson.databind.JsonNode;
import java.util.List;
import java.util.Map;

/** What tests do with ProfileClasses. A spec is given as YAML. */
public record ProfileClasses(Api api) {
    /** Creates one, and waits until the operator has seen it. */
    public void create(String name, String spec) {
        api.create(PROFILE_CLASS, name, "spec: %s", Json.yaml(spec));
        eventually(() -> assertThat(api.text(PROFILE_CLASS, name, "/status/observedGeneration"))
                .isEqualTo("1"));
    }

    /** Merges into the spec: null removes a key, and a list replaces the whole list. */
    public void edit(String name, String spec) {
        api.patch(PROFILE_CLASS, name, "%s", Json.tree(Map.of("spec", Json.yaml(spec))));
    }

    public void setDefault(String name, boolean isDefault) {
        api.patch(
                PROFILE_CLASS,
                name,
                "metadata: {annotations: {profiles.kubeflow.org/is-default-class: '%s'}}",
                isDefault);
    }

    /** Waits for this reason on Ready at the present generation, and gives the message. */
    public String awaitReason(String name, String reason) {
        eventually(() -> assertThat(ready(current(name)).path("reason").asText())
                .as("%s", api.get(PROFILE_CLASS, name).path("status"))
                .isEqualTo(reason));
        return ready(current(name)).path("message").asText();
    }

    public void awaitCounts(String name, int profiles, int upToDate) {
        eventually(() -> {
            JsonNode status = current(name).path("status");
            assertThat(List.of(
                            status.path("profiles").asInt(),
                            status.path("upToDateProfiles").asInt()))
                    .as("the Profiles of class %s, and those up to date", name)
                    .containsExactly(profiles, upToDate);
        });
    }

    private JsonNode current(String name) {
        JsonNode profileClass = api.get(PROFILE_CLASS, name);
        assertThat(profileClass.at("/status/observedGeneration")).isEqualTo(profileClass.at("/metadata/generation"));
        return profileClass;
    }

    private static JsonNode ready(JsonNode profileClass) {
        return Profiles.conditionOf(profileClass, "Ready");
    }
}
