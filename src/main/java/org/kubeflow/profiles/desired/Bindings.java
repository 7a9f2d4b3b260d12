package org.kubeflow.profiles.desired;

import com.fasterxml.jackson.databind.node.ArrayNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import java.util.List;
import java.util.Objects;
import org.kubeflow.profiles.api.Json;
import org.kubeflow.profiles.api.Kinds;
import org.kubeflow.profiles.api.ResourceKind;
import org.kubeflow.profiles.api.Subject;
import org.kubeflow.profiles.api.SubjectKind;

/** The shapes of RoleBindings and their subjects, with the server's defaults filled in. */
public final class Bindings {
    private Bindings() {}

    public static ObjectNode of(
            String namespace, String name, ResourceKind roleKind, String role, List<Subject> subjects) {
        ObjectNode binding = Kinds.ROLE_BINDING.newObject(namespace, name);
        binding.putObject("roleRef")
                .put("apiGroup", Kinds.RBAC)
                .put("kind", roleKind.kind())
                .put("name", role);
        ArrayNode list = binding.putArray("subjects");
        subjects.forEach(subject -> list.add(subject(subject, namespace)));
        return binding;
    }

    static ObjectNode of(String namespace, String name, String clusterRole, Subject subject) {
        return of(namespace, name, Kinds.CLUSTER_ROLE, clusterRole, List.of(subject));
    }

    public static Subject account(String name) {
        return new Subject(SubjectKind.SERVICE_ACCOUNT, name, "", "");
    }

    static ObjectNode subject(Subject subject, String namespace) {
        SubjectKind kind = Objects.requireNonNull(subject.kind());
        ObjectNode node = Json.object().put("kind", kind.text()).put("name", subject.name());
        return kind == SubjectKind.SERVICE_ACCOUNT
                ? node.put("namespace", subject.namespace().isEmpty() ? namespace : subject.namespace())
                : node.put("apiGroup", Kinds.RBAC);
    }
}
