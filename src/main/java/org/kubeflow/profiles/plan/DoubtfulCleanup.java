package org.kubeflow.profiles.plan;

import com.fasterxml.jackson.databind.node.ObjectNode;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.Stream;
import org.kubeflow.profiles.api.Profile;
import org.kubeflow.profiles.api.WellKnown;
import org.kubeflow.profiles.desired.BuiltInNames;
import org.kubeflow.profiles.desired.DesiredResource;
import org.kubeflow.profiles.desired.Limits;
import org.kubeflow.profiles.desired.Step;

/** What a deletion adds where the namespace is kept on evidence that a tenant could have made. */
final class DoubtfulCleanup {
    private DoubtfulCleanup() {}

    /** The cleanup removes the objects that raised the doubt, and a later attempt must still have it. */
    static Stream<Action> recordingTheDoubt(Profile profile, ProfilePlan.Cleanup goal) {
        var doubt = new KeyEdit(Map.of(WellKnown.MAYBE_ORPHANED, profile.uid()), Set.of());
        return goal.doubt().equals(NamespaceFate.MAYBE_ORPHANED)
                        && !doubt.neededOn(goal.namespace().annotations()).isEmpty()
                ? Stream.of(
                        new Action.Edit(Step.REVOKE, goal.namespace(), live -> Difference.ofAnnotations(doubt), false))
                : Stream.empty();
    }

    /** Whether it takes access away and removes no evidence, and so need not wait for that record. */
    static boolean removesNoEvidence(Action action) {
        return action instanceof Action.Delete removal
                && removal.step() == Step.REVOKE
                && (removal.collectable() || removal.live().annotations().containsKey(WellKnown.KEEP));
    }

    /** A foreground deletion has the garbage collector take the class's guardrails, and no doubt may rid a tenant of those. */
    static Stream<Action> restoringGuardrails(
            Profile profile, ProfilePlan.Cleanup goal, List<DesiredResource> desired, List<LiveResource> live) {
        boolean orphaned = goal.disposition() == NamespaceCleanup.Disposition.ORPHAN;
        boolean inferred = orphaned
                ? !profile.finalizers().contains("orphan")
                : goal.doubt().equals(NamespaceFate.MAYBE_ORPHANED);
        return desired.stream()
                .filter(resource -> inferred
                        && profile.status().accessGranted()
                        && !goal.namespace().deleting()
                        && isClassesGuardrail(resource))
                .filter(resource -> live.stream()
                        .noneMatch(object ->
                                object.id().equals(resource.id()) && object.reference() == null && !object.deleting()))
                .map(resource -> new Action.Restore(resource.kind(), leftBehind(resource, orphaned)));
    }

    private static boolean isClassesGuardrail(DesiredResource resource) {
        return resource.step() == Step.GUARDRAILS
                && !resource.once()
                && (resource.annotations().containsKey(WellKnown.CLASS)
                        || BuiltInNames.original(resource.name()).equals(Limits.CEILING));
    }

    private static ObjectNode leftBehind(DesiredResource resource, boolean withOurLabels) {
        ObjectNode object = resource.object().deepCopy();
        ObjectNode metadata = object.withObjectProperty("metadata").without("ownerReferences");
        if (!withOurLabels) {
            Difference ours = Difference.unlabelling(LiveResource.of(resource.kind(), object));
            metadata.withObjectProperty("labels").remove(ours.labels().remove());
            metadata.withObjectProperty("annotations").remove(ours.annotations().remove());
        }
        return object;
    }
}
