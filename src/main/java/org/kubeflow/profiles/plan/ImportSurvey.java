package org.kubeflow.profiles.plan;

import java.util.HashSet;
import java.util.Optional;
import java.util.Set;
import java.util.TreeSet;
import java.util.stream.Stream;
import org.kubeflow.profiles.api.EarlierProfile;
import org.kubeflow.profiles.api.Kinds;
import org.kubeflow.profiles.api.Profile;
import org.kubeflow.profiles.api.WellKnown;
import org.kubeflow.profiles.desired.DesiredResource;
import org.kubeflow.profiles.desired.DesiredState;
import org.kubeflow.profiles.desired.ImportedContent;
import org.kubeflow.profiles.desired.Members;
import org.kubeflow.profiles.desired.NetworkIsolation;
import org.kubeflow.profiles.desired.Step;

/** Looks at a namespace that is about to be imported, for what the Profile's objects must not replace or loosen. */
final class ImportSurvey {
    private static final int MOST_POLICIES_READ = 50;

    private ImportSurvey() {}

    /** In the form that {@link ImportedContent} describes. */
    static Set<String> toKeep(Profile profile, Placement placement, DesiredState desired, ClusterView view) {
        var ownership = new ResourceOwnership(profile, false, Set.of(), view::wasOurs);
        Set<String> kept = new TreeSet<>();
        desired.objects().stream()
                .filter(resource -> resource.clash() == DesiredResource.Clash.TAKE_OVER
                        && resource.kind().namespaced())
                .filter(resource -> view.fresh(resource.kind(), placement.name(), resource.name())
                        .filter(live -> (isOthers(live, ownership) || isEarlierProfiles(resource, profile, placement))
                                && !live.hasBodyOf(resource))
                        .isPresent())
                .forEach(resource -> kept.add(resource.id()));
        if (desired.objects().stream()
                .anyMatch(resource -> resource.kind().is(Kinds.NETWORK_POLICY) && isNew(resource, view))) {
            view.listMetadata(Kinds.NETWORK_POLICY, placement.name(), "", new ListBudget(Stream.empty())).stream()
                    .filter(live -> isOthers(live, ownership)
                            && (!live.name().equals(NetworkIsolation.POLICY) || kept.contains(live.id())))
                    .limit(MOST_POLICIES_READ)
                    .flatMap(live -> view.read(live.kind(), live.namespace(), live.name()).stream())
                    .flatMap(ImportedContent::directionsOf)
                    .forEach(kept::add);
        }
        // Also where the owner gets no policy yet, since a setting can change that.
        view.authorizationPolicy().stream()
                .filter(kind -> view.fresh(kind, placement.name(), Members.OWNER_POLICY)
                        .filter(live -> !isOthers(live, ownership) || isAsDesired(live, desired))
                        .isEmpty())
                .flatMap(kind -> view.listMetadata(kind, placement.name(), "", new ListBudget(Stream.empty())).stream())
                .filter(live -> isOthers(live, ownership))
                .limit(MOST_POLICIES_READ)
                .flatMap(live -> view.read(live.kind(), live.namespace(), live.name()).stream())
                .filter(policy -> policy.at("/spec/action").asText("ALLOW").equals("ALLOW"))
                .findAny()
                .ifPresent(policy -> kept.add(ImportedContent.MESH));
        if (isByCommand(profile, placement)
                && view
                        .listMetadata(
                                Kinds.ROLE_BINDING, placement.name(), WellKnown.PROFILE, new ListBudget(Stream.empty()))
                        .stream()
                        .anyMatch(live -> desired.objects().stream()
                                .noneMatch(resource -> resource.id().equals(live.id())))) {
            kept.add(ImportedContent.EARLIER_ACCESS);
        }
        return kept;
    }

    /** Whether the command import is about to take effect. Unlike a backup, it gives a spec that says only who the owner
     * is, unless it undoes a deletion. */
    static boolean isByCommand(Profile profile, Placement placement) {
        return placement.state() == Placement.State.CLAIMABLE
                && profile.annotations().containsKey(WellKnown.IMPORT_FROM)
                && (placement.annotation(WellKnown.IMPORT).equals(profile.uid())
                        || EarlierProfile.of(profile)
                                .filter(earlier -> earlier.uid().equals(placement.annotation(WellKnown.PROFILE_UID)))
                                .isPresent())
                && Optional.ofNullable(placement.live())
                        .flatMap(PendingDeletion::on)
                        .filter(pending -> pending.isUndoneBy(profile))
                        .isEmpty();
    }

    /** A namespace that waits for its deletion has no access left to keep. */
    private static boolean isEarlierProfiles(DesiredResource resource, Profile profile, Placement placement) {
        return isByCommand(profile, placement)
                && (resource.step() == Step.GUARDRAILS
                        || placement.annotation(WellKnown.PENDING_DELETION).isEmpty());
    }

    private static boolean isAsDesired(LiveResource live, DesiredState desired) {
        return desired.objects().stream()
                .anyMatch(resource -> resource.id().equals(live.id()) && live.hasBodyOf(resource));
    }

    private static boolean isNew(DesiredResource resource, ClusterView view) {
        return view.fresh(resource.kind(), resource.namespace(), resource.name())
                .filter(live -> live.hasBodyOf(resource))
                .isEmpty();
    }

    /** The keys of the labels that this Profile did not put on the namespace. */
    static Set<String> labelsFromBefore(Profile profile, Placement placement) {
        LiveResource live = placement.live();
        if (live == null || placement.created()) {
            return Set.of();
        }
        Set<String> keys = new HashSet<>(live.labels().keySet());
        if (!isByCommand(profile, placement)) {
            keys.removeAll(WellKnown.split(placement.annotation(WellKnown.MANAGED_LABELS)));
        }
        return keys;
    }

    private static boolean isOthers(LiveResource live, ResourceOwnership ownership) {
        return !ownership.owns(live) && !live.label(WellKnown.MANAGED_BY).equals(WellKnown.OPERATOR);
    }
}
