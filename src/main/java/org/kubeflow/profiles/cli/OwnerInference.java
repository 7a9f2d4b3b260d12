package org.kubeflow.profiles.cli;

import java.util.HashSet;
import java.util.List;
import java.util.Objects;
import java.util.Set;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.kubeflow.profiles.api.Kinds;
import org.kubeflow.profiles.api.Subject;
import org.kubeflow.profiles.api.SubjectKind;
import org.kubeflow.profiles.api.WellKnown;
import org.kubeflow.profiles.config.Settings;
import org.kubeflow.profiles.kube.ApiServer;
import org.kubeflow.profiles.plan.LiveResource;
import org.kubeflow.profiles.plan.NamespaceOwnership;
import org.kubeflow.profiles.plan.RoleGrant;
import org.kubeflow.profiles.preflight.Grants;

/** Tells who owns a namespace that no Profile has, from the first of its signs that is there. */
record OwnerInference(ApiServer server, Settings settings) {

    /** @throws CommandException when no sign is there, or the first is ambiguous */
    Subject ownerOf(LiveResource namespace) {
        Set<RoleGrant> bound = new HashSet<>();
        server.forEach(Kinds.ROLE_BINDING, namespace.name(), "", binding -> bound.addAll(RoleGrant.in(binding)));
        String requester = namespace.annotation(NamespaceOwnership.REQUESTER);
        String named = Stream.of(
                        namespace.annotation(WellKnown.OWNER),
                        isOperators(requester) ? "" : requester,
                        NamespaceOwnership.cheUserOf(namespace))
                .filter(name -> !name.isBlank())
                .findFirst()
                .orElse("");
        Set<String> adminRoles = Stream.of(
                        "admin",
                        "cluster-admin",
                        Settings.KUBEFLOW_ADMIN_ROLE,
                        settings.roles().admin())
                .map(role -> Kinds.CLUSTER_ROLE.kind() + "/" + role)
                .collect(Collectors.toSet());
        // An annotation does not say whether it names a user or a group, and a binding may.
        List<Subject> found = bound.stream()
                .filter(grant -> named.isEmpty()
                        ? adminRoles.contains(grant.role()) && !isOperators(grant.name())
                        : grant.name().equals(named))
                .map(grant -> grant.kind().equals(SubjectKind.GROUP.text())
                        ? new Subject(SubjectKind.GROUP, grant.name(), "", "")
                        : Grants.subjectOf(grant.name()))
                .distinct()
                .toList();
        Subject owner = found.size() == 1 ? found.get(0) : Grants.subjectOf(named);
        if (found.size() > 1 || owner.name().isEmpty() || owner.name().startsWith("system:")) {
            String candidates = found.stream()
                    .map(subject -> Objects.requireNonNull(subject.kind()).text() + " " + subject.name())
                    .sorted()
                    .limit(10)
                    .collect(Collectors.joining(", "));
            throw new CommandException("The owner of namespace " + namespace.name() + " cannot be told"
                    + (found.isEmpty() ? "" : " among " + candidates) + "; give --owner");
        }
        return owner;
    }

    private static boolean isOperators(String user) {
        return user.matches("system:serviceaccount:[^:]+:" + WellKnown.OPERATOR);
    }
}
