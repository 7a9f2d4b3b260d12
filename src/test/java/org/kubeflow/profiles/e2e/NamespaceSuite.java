package org.kubeflow.profiles.e2e;

import static org.assertj.core.api.Assertions.assertThat;
import static org.kubeflow.profiles.harness.Eventually.eventually;
import static org.kubeflow.profiles.harness.Kind.NAMESPACE;
import static org.kubeflow.profiles.harness.Kind.PROFILE;
import static org.kubeflow.profiles.harness.Kind.ROLE_BINDING;

import com.fasterxml.jackson.databind.JsonNode;
import java.util.List;
import org.kubeflow.profiles.harness.AuditEvent;
import org.kubeflow.profiles.harness.AuditLog;
import org.kubeflow.profiles.harness.Json;
import org.kubeflow.profiles.harness.OperatorSuite;

/** What the tests of a namespace's life have in common. */
abstract class NamespaceSuite extends OperatorSuite {
    static final String ADA = "ada@example.test";
    static final String BOB = "bob@example.test";
    static final String OURS = "profiles.kubeflow.org/";

    void applyExample(String name) {
        cluster.kubectl("apply", "-f", "examples/" + name + ".yaml");
    }

    /** Waits until the Profile is ready. */
    String namespaceOf(String profile) {
        return profiles.awaitReady(profile).at("/status/namespace").asText();
    }

    String policyOf(String profile) {
        return profiles.awaitReady(profile).at("/status/deletionPolicy").asText();
    }

    JsonNode metadataOf(String namespace) {
        return api.get(NAMESPACE, namespace).path("metadata");
    }

    boolean isGoing(String namespace) {
        JsonNode metadata = metadataOf(namespace);
        return metadata.isMissingNode() || metadata.has("deletionTimestamp");
    }

    String annotation(String namespace, String key) {
        return metadataOf(namespace).path("annotations").path(key).asText();
    }

    /** Fails for a namespace that is not pending deletion. */
    String deadlineOf(String namespace) {
        String record = annotation(namespace, OURS + "pending-deletion");
        assertThat(record).isNotEmpty();
        return Json.parse(record).path("deadline").asText("");
    }

    boolean hasAccess(String user, String namespace) {
        return cluster.user(user).can("get", "pods", namespace);
    }

    void awaitAccess(String user, String namespace) {
        cluster.user(user).awaitAllowed("get", "pods", namespace);
    }

    /** For access that must have ended by now, as it must once the Profile reports on the change or is gone. */
    void assertNoAccess(String user, String namespace) {
        cluster.user(user).assertDenied("get", "pods", namespace);
    }

    void awaitNoAccess(String user, String namespace) {
        cluster.user(user).awaitDenied("get", "pods", namespace);
    }

    /** Runs the kubectl commands that a condition's message ends with. */
    void followAdvice(String message) {
        for (String command : message.substring(message.indexOf("kubectl ")).split(" && ", -1)) {
            cluster.kubectl(command.substring("kubectl ".length()).split(" ", -1));
        }
    }

    void bindByHand(String id, String user, String clusterRole) {
        api.create(ROLE_BINDING, id, """
                roleRef: {apiGroup: rbac.authorization.k8s.io, kind: ClusterRole, name: %s}
                subjects: [{kind: User, name: "%s"}]
                """, clusterRole, user);
    }

    /** The names of the bindings that give anybody anything. */
    List<String> grantingBindings(String namespace) {
        return api.list(ROLE_BINDING, namespace).stream()
                .filter(binding -> !binding.at("/roleRef/name").asText().equals("profile-no-access"))
                .map(binding -> binding.at("/metadata/name").asText())
                .toList();
    }

    void clearFinalizers(String profile) {
        api.patch(PROFILE, profile, "metadata: {finalizers: null}");
    }

    static List<AuditEvent> writesTo(String namespace, AuditLog audit) {
        return audit.writes().stream()
                .filter(write -> write.namespace().equals(namespace)
                        || (write.resource().equals("namespaces")
                                && write.name().equals(namespace)))
                .filter(write -> !write.resource().equals("events"))
                .toList();
    }

    /** Once a later edit is repaired, the operator has seen every namespace made before it. */
    void awaitNamespaceWatch() {
        if (!api.exists(PROFILE, "sentinel")) {
            profiles.create("sentinel", ADA);
            profiles.awaitReady("sentinel");
        }
        api.patch(NAMESPACE, "sentinel", "metadata: {annotations: {owner: null}}");
        eventually(() -> assertThat(annotation("sentinel", "owner")).isEqualTo(ADA));
    }
}
