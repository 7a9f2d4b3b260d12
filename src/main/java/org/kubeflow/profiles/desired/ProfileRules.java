package org.kubeflow.profiles.desired;

import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import org.jspecify.annotations.Nullable;
import org.kubeflow.profiles.api.DeletionPolicy;
import org.kubeflow.profiles.api.FieldPath;
import org.kubeflow.profiles.api.Notice;
import org.kubeflow.profiles.api.Problem;
import org.kubeflow.profiles.api.Profile;
import org.kubeflow.profiles.api.Subject;
import org.kubeflow.profiles.api.SubjectKind;
import org.kubeflow.profiles.api.Syntax;
import org.kubeflow.profiles.config.Settings;

/** What must hold of any Profile. The schema checks most of it, but not on Profiles stored under Kubeflow's CRD. */
public final class ProfileRules {
    public static final Problem NAME_NOT_ALLOWED = Problem.notAllowed(
            FieldPath.of("spec.namespace.name"),
            "a Profile may choose its namespace's name only under the setting namespace.allow-user-defined; remove the field");
    public static final Problem INVALID_NAME = Problem.invalid(
            FieldPath.of("metadata.name"),
            "must be " + Syntax.DNS_LABEL_RULE + "; create the Profile again under such a name");

    static final String TIME_RULE = "must be a time such as 2027-03-01T00:00:00Z";

    private ProfileRules() {}

    /** The problems that leave no way to choose or label a namespace. */
    public static List<Problem> fundamental(Profile profile) {
        List<Problem> problems = new ArrayList<>();
        profile.unreadable().forEach(path -> problems.add(unreadable(FieldPath.of(path))));
        if (!Syntax.isLabelValue(profile.name())) {
            problems.add(INVALID_NAME);
        }
        subjectFault(profile.spec().owner())
                .ifPresent(fault -> problems.add(Problem.invalid(FieldPath.of("spec.owner"), fault)));
        return problems;
    }

    static void check(Inputs inputs, StateBuilder builder) {
        Profile profile = inputs.profile();
        fundamental(profile).forEach(builder::block);
        List<String> unreadableInClass = inputs.profileClass() == null
                ? List.of()
                : inputs.profileClass().source().unreadable();
        unreadableInClass.forEach(path -> builder.block(unreadable(inputs.inClass(path))));
        // A field that could not be read is left out, and must not pass for one that was removed.
        builder.classUnresolved = !inputs.classKnown()
                || !unreadableInClass.isEmpty()
                || !profile.unreadable().isEmpty();
        builder.metadataUnresolved = builder.classUnresolved;

        if (!profile.spec().expiresAt().isEmpty()
                && Syntax.time(profile.spec().expiresAt()).isEmpty()) {
            builder.block(Problem.invalid(FieldPath.of("spec.expiresAt"), TIME_RULE));
        }
        String asked = profile.namespaceSpec().name();
        if (!asked.isEmpty() && !asked.equals(inputs.namespace())) {
            if (inputs.settings().namespaces().allowUserDefined()) {
                builder.notice(
                        Notice.Topic.NAME_FIXED,
                        "spec.namespace.name is " + asked + ", but a namespace's name is chosen once and stays "
                                + inputs.namespace());
            } else {
                builder.block(NAME_NOT_ALLOWED);
            }
        }
        if (profile.spec().deletionPolicy() == DeletionPolicy.DELETE
                && inputs.settings().namespaces().strategy() == Settings.Strategy.PRE_CREATED) {
            builder.block(Problem.notAllowed(
                    FieldPath.of("spec.deletionPolicy"),
                    "this operator uses pre-created namespaces and never deletes one; use Retain"));
        }
    }

    static boolean hasOwner(Profile profile) {
        return subjectFault(profile.spec().owner()).isEmpty();
    }

    static Optional<String> subjectFault(@Nullable Subject subject) {
        if (subject == null || subject.kind() == null || subject.name().isBlank()) {
            return Optional.of("give a kind (User, Group or ServiceAccount) and a name");
        }
        boolean validAccount = Syntax.isDnsSubdomain(subject.name())
                && (subject.namespace().isEmpty() || Syntax.isDnsLabel(subject.namespace()));
        return subject.kind() == SubjectKind.SERVICE_ACCOUNT && !validAccount
                ? Optional.of("give the ServiceAccount's own name and, apart from it, its namespace")
                : Optional.empty();
    }

    private static Problem unreadable(FieldPath field) {
        return Problem.invalid(field, "the value has the wrong type; kubectl explain describes the field");
    }
}
