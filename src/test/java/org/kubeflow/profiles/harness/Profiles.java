package org.kubeflow.profiles.harness;

import static org.assertj.core.api.Assertions.assertThat;
import static org.kubeflow.profiles.harness.Eventually.eventually;
import static org.kubeflow.profiles.harness.Kind.PROFILE;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.MissingNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import java.util.List;
import java.util.Map;

/** What tests do with Profiles. A spec is given as YAML, such as "deletionPolicy: Retain". */
public record Profiles(Api api) {
    public JsonNode create(String name, String owner) {
        return create(name, owner, "{}");
    }

    /** Creates one that this User owns, with the rest of its spec. */
    public JsonNode create(String name, String owner, String spec, Object... arguments) {
        JsonNode whole = ((ObjectNode) Json.yaml(spec, arguments)).set("owner", user(owner));
        return api.create(PROFILE, "", Json.tree(Map.of("metadata", Map.of("name", name), "spec", whole)));
    }

    /** Merges into the spec: null removes a key. */
    public JsonNode edit(String name, String spec, Object... arguments) {
        return api.patch(
                PROFILE,
                name,
                Json.tree(Map.of("spec", Json.yaml(spec, arguments))).toString());
    }

    public JsonNode setOwner(String name, String owner) {
        return edit(name, "owner: %s", user(owner));
    }

    public JsonNode get(String name) {
        return api.get(PROFILE, name);
    }

    public String uid(String name) {
        return api.text(PROFILE, name, "/metadata/uid");
    }

    /** Deletes it, and waits until it is gone. */
    public void delete(String name) {
        api.delete(PROFILE, name);
        api.awaitGone(PROFILE, name);
    }

    /** Waits for Ready=True at the present generation, and gives the Profile. */
    public JsonNode awaitReady(String name) {
        awaitReadyCondition(name, "status", "True");
        return get(name);
    }

    /** Waits for this reason on Ready at the present generation, and gives the message. */
    public String awaitReason(String name, String reason) {
        awaitReadyCondition(name, "reason", reason);
        return condition(name, "Ready").path("message").asText();
    }

    /** Waits until the status speaks of the current spec, whatever it says. */
    public void awaitObserved(String name) {
        eventually(() -> assertThat(isObserved(get(name))).isTrue());
    }

    /** The condition of that type, or a missing node. */
    public JsonNode condition(String name, String type) {
        return conditionOf(get(name), type);
    }

    /** The Events about it, each as "Type Reason: message". */
    public List<String> events(String name) {
        return api.list(Kind.EVENT, "").stream()
                .filter(event -> event.at("/involvedObject/kind").asText().equals(PROFILE.name())
                        && event.at("/involvedObject/name").asText().equals(name))
                .map(event ->
                        event.path("type").asText() + " " + event.path("reason").asText() + ": "
                                + event.path("message").asText())
                .toList();
    }

    public static JsonNode conditionOf(JsonNode object, String type) {
        return Json.elements(object.at("/status/conditions")).stream()
                .filter(condition -> condition.path("type").asText().equals(type))
                .findFirst()
                .orElse(MissingNode.getInstance());
    }

    public static boolean isReady(JsonNode profile) {
        return isObserved(profile)
                && conditionOf(profile, "Ready").path("status").asText().equals("True");
    }

    private void awaitReadyCondition(String name, String field, String value) {
        eventually(() -> {
            JsonNode profile = get(name);
            assertThat(isObserved(profile)
                            && conditionOf(profile, "Ready")
                                    .path(field)
                                    .asText()
                                    .equals(value))
                    .withFailMessage(
                            "Profile %s wants Ready with %s %s at generation %s, and has status %s",
                            name, field, value, profile.at("/metadata/generation"), profile.path("status"))
                    .isTrue();
        });
    }

    private static boolean isObserved(JsonNode profile) {
        return profile.at("/status/observedGeneration").asLong(-1)
                == profile.at("/metadata/generation").asLong();
    }

    private static JsonNode user(String name) {
        return Json.tree(Map.of("kind", "User", "name", name));
    }
}
