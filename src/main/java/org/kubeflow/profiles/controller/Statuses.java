package org.kubeflow.profiles.controller;

import java.time.Instant;
import java.util.List;
import org.kubeflow.profiles.api.Condition;
import org.kubeflow.profiles.api.DeletionPolicy;
import org.kubeflow.profiles.api.Problem;
import org.kubeflow.profiles.api.Profile;
import org.kubeflow.profiles.api.ProfileStatus;
import org.kubeflow.profiles.api.Reason;
import org.kubeflow.profiles.apply.Observed;
import org.kubeflow.profiles.namespaces.LostFields;

/** A Profile's status, from what a pass found. */
final class Statuses {
    private Statuses() {}

    /** Names the namespace that is about to be made or claimed. */
    static ProfileStatus announcing(Profile profile, String namespace, Instant now) {
        ProfileStatus before = profile.status();
        if (before.namespace().equals(namespace) && before.namespaceUID().isEmpty()) {
            return before;
        }
        var conditions = new ConditionLists(before.conditions(), profile.generation(), now)
                .readiness(List.of(new Problem(Reason.PROVISIONING, "Setting up namespace " + namespace)), "");
        String origin = before.namespace().equals(namespace) ? before.namespaceOrigin() : "";
        return new ProfileStatus(
                before.observedGeneration(),
                namespace,
                "",
                origin,
                before.deletionPolicy(),
                conditions.build(),
                List.of(),
                before.namespaceCreatedByOperator());
    }

    static ProfileStatus after(Pass pass, Instant now) {
        ProfileStatus before = pass.profile.status();
        Assessment assessment = pass.assessment;
        Observed namespace = pass.namespace;
        long generation = pass.before.generation();
        boolean lostRace = assessment != null
                && assessment.placement().refusal() != null
                && before.namespaceUID().isEmpty();
        String announced = lostRace ? "" : before.namespace();
        String name = namespace == null ? announced : namespace.name();
        var conditions = new ConditionLists(before.conditions(), generation, now)
                .readiness(pass.problems, "Namespace " + name + " is as wanted");
        if (pass.before.spec().suspend()) {
            conditions.add(
                    Condition.SUSPENDED,
                    true,
                    Reason.SUSPENDED.text(),
                    "spec.suspend is set: the operator only takes access away and finishes a deletion");
        }
        String origin = before.namespaceOrigin();
        DeletionPolicy policy = before.deletionPolicy();
        boolean createdByOperator = before.namespaceCreatedByOperator();
        if (namespace != null && assessment != null) {
            origin = assessment.placement().origin();
            createdByOperator = assessment.placement().createdByOperator(pass.before);
            if (assessment.knowsPolicy()) {
                policy = assessment.namespace().retention().policy();
            }
        }
        if (assessment != null && assessment.placement().refusal() == null) {
            conditions.notices(assessment.notices());
        } else if (LostFields.shownBy(pass.before)) {
            // This write replaces the pruned status, which may be the only trace so far.
            conditions.notices(List.of(LostFields.NOTICE));
        }
        return new ProfileStatus(
                generation,
                name,
                namespace == null ? before.namespaceUID() : namespace.uid(),
                origin,
                policy,
                conditions.build(),
                ConditionLists.capped(pass.gaps),
                createdByOperator);
    }
}
