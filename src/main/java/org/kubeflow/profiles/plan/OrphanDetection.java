package org.kubeflow.profiles.plan;

import java.util.List;
import java.util.Set;
import java.util.stream.Collectors;
import org.kubeflow.profiles.api.Kinds;
import org.kubeflow.profiles.api.WellKnown;
import org.kubeflow.profiles.desired.Accounts;
import org.kubeflow.profiles.desired.DesiredResource;
import org.kubeflow.profiles.desired.KindPolicy;
import org.kubeflow.profiles.desired.Members;
import org.kubeflow.profiles.desired.Step;

/**
 * Recognises {@code --cascade=orphan}. The collector's finalizer can be gone before we look, and objects that exist
 * without their reference then tell the same.
 */
final class OrphanDetection {

    /** What every Profile has, under Kubeflow's controller as well. */
    private static final Set<String> STANDARD_NAMES = Set.of(Members.OWNER_BINDING, Accounts.EDITOR, Accounts.VIEWER);

    private OrphanDetection() {}

    enum Evidence {
        NONE,
        /** Most likely an object was recreated by hand. It may be an orphaning that raced with a repair. */
        SOME,
        CLEAR
    }

    /** @param desired the Profile's objects. Any other in the namespace may be forged, and is no evidence. */
    static Evidence evidence(ResourceOwnership ownership, List<DesiredResource> desired, List<LiveResource> live) {
        Set<String> named = desired.stream()
                .filter(resource -> resource.metadata().has("ownerReferences"))
                .map(DesiredResource::id)
                .collect(Collectors.toSet());
        List<LiveResource> present = live.stream()
                .filter(object -> named.contains(object.id()) || isStandard(object))
                .toList();
        List<String> finalizers = ownership.profile().finalizers();
        if (finalizers.contains("orphan")) {
            return Evidence.CLEAR;
        }
        long stripped = present.stream()
                .filter(object -> object.reference() == null && hadReference(ownership, object))
                .count();
        long referring = present.stream()
                .filter(object -> object.refersTo(ownership.profile()))
                .count();
        if (stripped == 0) {
            return Evidence.NONE;
        }
        // A tenant can strip the accounts and bindings, but not a quota or a LimitRange.
        boolean quotaRefers = present.stream()
                .anyMatch(object ->
                        (object.kind().is(Kinds.RESOURCE_QUOTA) || object.kind().is(Kinds.LIMIT_RANGE))
                                && object.refersTo(ownership.profile()));
        // A release that stopped halfway has deleted the owner's binding, and may have left only what was stripped.
        boolean ownerIsBound = present.stream().anyMatch(object -> Members.isOwnerBinding(object.kind(), object.name()))
                || (!desired.isEmpty()
                        && desired.stream()
                                .noneMatch(resource -> Members.isOwnerBinding(resource.kind(), resource.name())));
        return stripped > referring && ownerIsBound && !quotaRefers && !finalizers.contains("foregroundDeletion")
                ? Evidence.CLEAR
                : Evidence.SOME;
    }

    /** Our labels alone do not say so: a user's copy has them too, and must not stop a deletion. */
    private static boolean hadReference(ResourceOwnership ownership, LiveResource object) {
        // Under a deletion delay some objects are made without one, and say so with their name.
        if (object.kept()
                || (object.annotations().containsKey(WellKnown.MADE_AS)
                        && (object.kind().is(Kinds.AUTHORIZATION_POLICY)
                                || KindPolicy.of(object.kind()).step() == Step.GUARDRAILS))) {
            return false;
        }

        return ownership.owns(object)
                || (isStandard(object) && (ownership.madeByUs() || object.labelledFor(ownership.profile())));
    }

    private static boolean isStandard(LiveResource object) {
        return STANDARD_NAMES.contains(object.name())
                && (object.kind().is(Kinds.ROLE_BINDING)
                        || (object.kind().is(Kinds.SERVICE_ACCOUNT)
                                && !object.name().equals(Members.OWNER_BINDING)));
    }
}
