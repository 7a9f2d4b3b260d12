package org.kubeflow.profiles.plan;

import com.fasterxml.jackson.databind.node.ObjectNode;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import org.kubeflow.profiles.api.Profile;
import org.kubeflow.profiles.api.WellKnown;
import org.kubeflow.profiles.config.Settings;
import org.kubeflow.profiles.desired.DesiredResource;
import org.kubeflow.profiles.desired.Exclusion;
import org.kubeflow.profiles.desired.KindPolicy;
import org.kubeflow.profiles.desired.Lifetime;
import org.kubeflow.profiles.desired.Step;

/** Plans the deletion of a Profile whose namespace stays until the deletion delay is over. */
final class DelayedCleanup {
    private DelayedCleanup() {}

    /**
     * Access ends first. The deadline is recorded before any object loses its owner reference, which would otherwise pass
     * for the trace of an orphan deletion.
     *
     * @param design what the Profile would have, if that could be told
     */
    static List<Action> actions(
            Profile profile,
            Placement placement,
            ProfilePlan.Cleanup goal,
            List<LiveResource> objects,
            @Nullable DesiredNamespace design,
            ClusterView view) {
        List<Action> actions = new ArrayList<>();
        List<LiveResource> staying = new ArrayList<>();
        for (LiveResource object : objects) {
            Optional<Action> closed = closing(object, design, view.settings());
            closed.ifPresent(actions::add);
            if (closed.isEmpty() && KindPolicy.grantsAccess(object.kind())) {
                actions.add(new Action.Delete(Step.REVOKE, object, object.reference() != null));
            } else if (object.reference() != null) {
                staying.add(object);
            }
        }
        Profile effective = FormerTerms.of(profile, placement).applyTo(profile);
        Lifetime lifetime = design == null
                ? Lifetime.of(effective, null, false, view.now())
                : design.desired().membership().lifetime();
        String record = new PendingDeletion(
                        Objects.requireNonNull(goal.deadline()),
                        goal.namespace().uid(),
                        profile.status().className(),
                        FormerTerms.of(effective, lifetime),
                        profile.spec().owner(),
                        PendingDeletion.restOfSpec(profile).orElse(null))
                .write();
        Set<String> toMakeAgain = Stream.ofNullable(design)
                .flatMap(found -> found.desired().objects().stream())
                .filter(desired -> desired.once() && KindPolicy.grantsAccess(desired.kind()))
                .map(DesiredResource::onceKey)
                .collect(Collectors.toSet());
        actions.add(new Action.Edit(
                Step.NAMESPACE,
                goal.namespace(),
                live -> pending(record, toMakeAgain, profile, placement, live),
                true));
        staying.forEach(object -> actions.add(new Action.Edit(Step.CONTENT, object, Difference::unreferencing, true)));
        return actions;
    }

    /** Takes the users out of a policy that must stay: with no ALLOW policy left Istio admits everybody, and a class's may deny. */
    static Optional<Action> closing(LiveResource object, @Nullable DesiredNamespace design, Settings settings) {
        return Stream.ofNullable(design)
                .flatMap(found -> found.desired().objects().stream())
                .filter(desired -> desired.guardsTheMesh() && desired.id().equals(object.id()))
                .findFirst()
                .map(desired -> {
                    ObjectNode policy = desired.object().deepCopy();
                    Exclusion.apply(policy, user -> true, settings);
                    return new Action.Narrow(
                            Step.REVOKE, new DesiredResource(desired.kind(), policy, desired.clash()), object);
                });
    }

    /** @param toMakeAgain the keys of the create-once objects whose access ends, so that they come back with the Profile */
    private static Difference pending(
            String record, Set<String> toMakeAgain, Profile profile, Placement placement, LiveResource live) {
        Difference whole = DesiredNamespace.outOfCollectorsReach(profile, placement, live);
        whole.annotations().set().put(WellKnown.OWNER, profile.ownerName());
        if (PendingDeletion.deadlineOf(live).isEmpty()) {
            whole.annotations().set().put(WellKnown.PENDING_DELETION, record);
        }
        Set<String> createdOnce = WellKnown.split(live.annotation(WellKnown.CREATED_ONCE));
        if (createdOnce.removeAll(toMakeAgain)) {
            whole.annotations().set().put(WellKnown.CREATED_ONCE, String.join(",", createdOnce));
        }
        whole.annotations().remove().addAll(List.of(WellKnown.IMPORT, WellKnown.FORMER_TERMS));
        return new Difference(
                whole.labels().neededOn(live.labels()),
                whole.annotations().neededOn(live.annotations()),
                whole.reference(),
                false);
    }
}
