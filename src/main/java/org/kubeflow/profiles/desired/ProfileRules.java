package org.kubeflow.profiles.desired;

import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import org.jspecify.annotations.Nullable;
import org.kubeflow.profiles.api.DeletionPolicy;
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
            "spec.namespace.name",
            "a Profile may choose its namespace's name only under the setting namespace.allow-user-defined; remove the field");

    private ProfileRules() {}

    /** The faults that leave no way to choose or mark a namespace. */
    public static List<Problem> fundamental(Profile profile) {
        List<Problem> problems = new ArrayList<>();
        profile.unreadable().forEach(path -> problems.add(unreadable(path)));
        if (!Syntax.isLabelValue(profile.name())) {
            problems.add(Problem.invalid(
                    "metadata.name",
                    "must be " + Syntax.DNS_LABEL_RULE + "; create the Profile again under such a name"));
        }
        subjectFault(profile.spec().owner()).ifPresent(fault -> problems.add(Problem.invalid("spec.owner", fault)));
        return problems;
    }

    static void check(Inputs inputs, Draft draft) {
        draft.problems.addAll(fundamental(inputs.profile()));
        String asked = inputs.profile().namespaceSpec().name();
        if (!asked.isEmpty() && !asked.equals(inputs.namespace())) {
            if (inputs.settings().namespaces().allowUserDefined()) {
                draft.notices.add(new Notice(
                        Notice.Topic.NAME_FIXED,
                        "spec.namespace.name is " + asked + ", but a namespace's name is chosen once and stays "
                                + inputs.namespace()));
            } else {
                draft.problems.add(NAME_NOT_ALLOWED);
            }
        }
        if (inputs.profileClass() != null) {
            inputs.profileClass()
                    .source()
                    .unreadable()
                    .forEach(path -> draft.problems.add(unreadable(inputs.inClass() + path)));
        }
        if (inputs.profile().spec().deletionPolicy() == DeletionPolicy.DELETE
                && inputs.settings().namespaces().strategy() == Settings.Strategy.PRE_CREATED) {
            draft.problems.add(Problem.notAllowed(
                    "spec.deletionPolicy",
                    "this operator uses pre-created namespaces and never deletes one; use Retain"));
        }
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

    private static Problem unreadable(String path) {
        return Problem.invalid(path, "the value has the wrong type; kubectl explain describes the field");
    }
}
