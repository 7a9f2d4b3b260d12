package org.kubeflow.profiles.controller;

import java.util.List;
import java.util.stream.Stream;
import org.kubeflow.profiles.api.Kinds;
import org.kubeflow.profiles.api.Marks;
import org.kubeflow.profiles.api.Notice;
import org.kubeflow.profiles.api.Problem;
import org.kubeflow.profiles.api.Profile;
import org.kubeflow.profiles.api.ResourceKind;
import org.kubeflow.profiles.apply.Observed;
import org.kubeflow.profiles.apply.Plan;
import org.kubeflow.profiles.apply.Revocation;
import org.kubeflow.profiles.apply.Tenancy;
import org.kubeflow.profiles.classes.ClassResolver;
import org.kubeflow.profiles.desired.Desired;
import org.kubeflow.profiles.namespaces.LostFields;
import org.kubeflow.profiles.namespaces.Placement;
import org.kubeflow.profiles.namespaces.WantedNamespace;
import org.kubeflow.profiles.preflight.Gap;

/**
 * Everything decided about one Profile before anything is written.
 *
 * @param existing what is in the namespace, as far as it was looked at
 * @param kinds those whose objects the Profile has or needs
 * @param problems while there is one, nothing is provisioned
 * @param gaps the same, for missing rights
 * @param unread those of them that kept existing objects from being listed
 */
public record Assessment(
        WantedNamespace namespace,
        ClassResolver.Choice classChoice,
        Tenancy tenancy,
        List<Observed> existing,
        List<ResourceKind> kinds,
        Plan plan,
        List<Problem> problems,
        List<Gap> gaps,
        List<Gap> unread) {

    public Profile profile() {
        return namespace.profile();
    }

    public Placement placement() {
        return namespace.placement();
    }

    public Desired desired() {
        return namespace.desired();
    }

    public boolean blocked() {
        return !problems.isEmpty() || !gaps.isEmpty() || !classChoice.known();
    }

    /** Whether the deletion policy in force can be told, which a missing class may prevent. */
    public boolean knowsPolicy() {
        return classChoice.known() || profile().spec().deletionPolicy() != null;
    }

    public List<Notice> notices() {
        return Stream.concat(
                        desired().notices().stream(),
                        Stream.of(LostFields.NOTICE).filter(notice -> LostFields.of(profile(), placement())))
                .toList();
    }

    public boolean nothingToWrite() {
        return plan.isEmpty() && namespace.lacksOnlyRecords();
    }

    /** The access that goes even if nothing else can be written. */
    public List<Revocation> revocations() {
        return Revocation.of(desired().objects(), existing, tenancy, this::isUndecided);
    }

    /** Whether the object is a class's, and nobody can say if it is still wanted, since that class is missing or broken. */
    private boolean isUndecided(Observed live) {
        boolean classUnknown = !classChoice.known()
                || !profile().unreadable().isEmpty()
                || desired().problems().stream()
                        .anyMatch(problem -> problem.message().startsWith(Kinds.PROFILE_CLASS.kind() + " "));
        String owner = profile().ownerName();
        return classUnknown
                && live.annotations().containsKey(Marks.CLASS)
                && live.annotations().getOrDefault(Marks.RENDERED_FOR, owner).equals(owner)
                && !desired().forbiddenBindings().contains(live.name());
    }
}
