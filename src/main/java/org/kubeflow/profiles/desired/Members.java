package org.kubeflow.profiles.desired;

import com.fasterxml.jackson.databind.node.ObjectNode;
import java.util.HashSet;
import java.util.List;
import java.util.Locale;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;
import org.kubeflow.profiles.api.Contributor;
import org.kubeflow.profiles.api.FieldPath;
import org.kubeflow.profiles.api.Kinds;
import org.kubeflow.profiles.api.Problem;
import org.kubeflow.profiles.api.ResourceKind;
import org.kubeflow.profiles.api.Subject;
import org.kubeflow.profiles.api.SubjectKind;
import org.kubeflow.profiles.api.Syntax;

/** Access for the owner and the contributors, under the names and annotations that Kubeflow's kfam reads. */
public final class Members {
    public static final String OWNER_BINDING = "namespaceAdmin";
    public static final String OWNER_POLICY = "ns-owner-access-istio";

    private static final int LONGEST_STEM = 240;
    private static final Pattern NOT_IN_NAMES = Pattern.compile("[^A-Za-z0-9]+");

    private Members() {}

    static void add(Inputs inputs, StateBuilder builder) {

        Subject owner = inputs.profile().spec().owner();
        ResourceKind policy = MeshPolicies.kindToMake(inputs, builder);
        if (owner != null && ProfileRules.subjectFault(owner).isEmpty()) {
            ObjectNode binding = Bindings.of(
                    inputs.namespace(), OWNER_BINDING, inputs.settings().roles().admin(), owner);
            builder.add(Kinds.ROLE_BINDING, forKfam(binding, owner.name(), Contributor.Role.ADMIN));
            if (policy != null) {
                ObjectNode object =
                        MeshPolicies.forOwner(builder.newObject(policy, OWNER_POLICY), owner.name(), inputs, builder);
                builder.add(policy, forKfam(object, owner.name(), Contributor.Role.ADMIN));
            }
        } else if (policy != null) {
            // With no ALLOW policy left, Istio would admit everybody.
            builder.add(policy, MeshPolicies.forNobody(builder.newObject(policy, OWNER_POLICY), inputs));
        }
        List<Contributor> contributors = inputs.profile().spec().contributors();
        Set<String> seen = new HashSet<>();
        for (int i = 0; i < contributors.size(); i++) {
            Contributor contributor = contributors.get(i);
            Contributor.Role role = contributor.role();
            Optional<String> fault = ProfileRules.subjectFault(contributor.subject());
            if (fault.isPresent() || role == null) {
                builder.block(Problem.invalid(
                        FieldPath.of("spec.contributors[" + i + "]"),
                        fault.orElse("give a role: admin, edit or view")));
                continue;
            }
            String identity = Bindings.subject(contributor.subject(), inputs.namespace()) + role.text();
            if (seen.add(identity)) {
                addContributor(contributor.subject(), role, ContentHash.brief(identity), policy, inputs, builder);
            }
        }
    }

    private static void addContributor(
            Subject subject,
            Contributor.Role role,
            String suffix,
            @Nullable ResourceKind policy,
            Inputs inputs,
            StateBuilder builder) {
        String words =
                Objects.requireNonNull(subject.kind()).text() + "-" + subject.name() + "-clusterrole-" + role.text();
        String plain = NOT_IN_NAMES.matcher(words).replaceAll("-").toLowerCase(Locale.ROOT);
        String unique = plain.substring(0, Math.min(plain.length(), LONGEST_STEM)) + "-" + suffix;
        boolean plainIsFree = Syntax.isDnsSubdomain(plain) && !builder.has(Kinds.ROLE_BINDING.id() + "/" + plain);
        String name = plainIsFree ? plain : unique;
        DesiredResource.Clash clash = plainIsFree ? DesiredResource.Clash.RENAME : DesiredResource.Clash.TAKE_OVER;

        ObjectNode binding =
                Bindings.of(inputs.namespace(), name, inputs.settings().roles().of(role), subject);
        boolean user = subject.kind() == SubjectKind.USER;
        builder.add(new DesiredResource(
                Kinds.ROLE_BINDING, user ? forKfam(binding, subject.name(), role) : binding, clash, unique, false));
        if (user && policy != null) {
            MeshPolicies.forContributor(builder.newObject(policy, name), subject.name(), inputs, builder)
                    .ifPresent(object -> builder.add(
                            new DesiredResource(policy, forKfam(object, subject.name(), role), clash, unique, false)));
        }
    }

    private static ObjectNode forKfam(ObjectNode object, String user, Contributor.Role role) {
        object.withObjectProperty("metadata")
                .putObject("annotations")
                .put("user", user)
                .put("role", role.text());
        return object;
    }
}
