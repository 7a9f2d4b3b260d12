package org.kubeflow.profiles.harness;

import static org.assertj.core.api.Assertions.assertThat;
import static org.kubeflow.profiles.harness.Eventually.eventually;

import com.fasterxml.jackson.databind.JsonNode;
import java.util.List;
import java.util.Map;
import java.util.UUID;
import java.util.stream.Stream;

/** Somebody whose access the API server is asked about. */
public record Subject(Api api, String user, List<String> groups) {
    public Subject inGroups(String... more) {
        return new Subject(
                api, user, Stream.concat(groups.stream(), Stream.of(more)).toList());
    }

    /** Asks about "resource[.group][/subresource]", in a namespace or with "" in the whole cluster. */
    public boolean can(String verb, String resource, String namespace) {
        return can(verb, resource, namespace, "");
    }

    public boolean can(String verb, String resource, String namespace, String name) {
        String[] withSubresource = resource.split("/", 2);
        String[] withGroup = withSubresource[0].split("\\.", 2);
        var attributes = Map.of(
                "verb",
                verb,
                "resource",
                withGroup[0],
                "group",
                withGroup.length > 1 ? withGroup[1] : "",
                "subresource",
                withSubresource.length > 1 ? withSubresource[1] : "",
                "namespace",
                namespace,
                "name",
                name);
        var review = Map.of("spec", Map.of("user", user, "groups", groups, "resourceAttributes", attributes));
        return api.create(Kind.ACCESS_REVIEW, "", Json.tree(review))
                .at("/status/allowed")
                .asBoolean();
    }

    /** The server authorizes from a cache, so a binding counts a moment after it is written. */
    public void awaitAllowed(String verb, String resource, String namespace) {
        awaitAllowed(verb, resource, namespace, "");
    }

    public void awaitAllowed(String verb, String resource, String namespace, String name) {
        awaitAnswer(true, verb, resource, namespace, name);
    }

    public void awaitDenied(String verb, String resource, String namespace) {
        awaitDenied(verb, resource, namespace, "");
    }

    public void awaitDenied(String verb, String resource, String namespace, String name) {
        awaitAnswer(false, verb, resource, namespace, name);
    }

    /**
     * Asserts that the bindings stored at this moment do not allow it. The operator gets no time to catch up: only the
     * server's authorizer does, and the test fails if this subject's bindings change meanwhile.
     */
    public void assertDenied(String verb, String resource, String namespace) {
        List<JsonNode> stored = bindingsIn(namespace);
        awaitAuthorizer();
        assertThat(can(verb, resource, namespace))
                .as("%s can %s %s in %s", user, verb, resource, namespace)
                .isFalse();
        assertThat(bindingsIn(namespace))
                .as("the bindings of %s, which must have ended already", user)
                .containsAll(stored);
    }

    private List<JsonNode> bindingsIn(String namespace) {
        return api.list(Kind.ROLE_BINDING, namespace).stream()
                .filter(binding -> binding.path("subjects").valueStream().anyMatch(this::isNamedBy))
                .map(binding -> binding.at("/metadata/name"))
                .toList();
    }

    private boolean isNamedBy(JsonNode subject) {
        String name = subject.path("name").asText();
        return user.equals(name)
                || user.equals(
                        "system:serviceaccount:" + subject.path("namespace").asText() + ":" + name);
    }

    /** The authorizer sees bindings in the order of their writing, so once it has seen a new one it has seen all. */
    private void awaitAuthorizer() {
        String marker = "marker-" + UUID.randomUUID();
        api.create(
                Kind.ROLE_BINDING,
                "kube-public/" + marker,
                "{roleRef: {kind: ClusterRole, name: view}, subjects: [{kind: User, name: %s}]}",
                marker);
        new Subject(api, marker, List.of()).awaitAllowed("get", "pods", "kube-public");
        api.delete(Kind.ROLE_BINDING, "kube-public/" + marker);
    }

    private void awaitAnswer(boolean allowed, String verb, String resource, String namespace, String name) {
        eventually(() -> assertThat(can(verb, resource, namespace, name))
                .as("%s can %s %s %s in %s", user, verb, resource, name, namespace)
                .isEqualTo(allowed));
    }
}
