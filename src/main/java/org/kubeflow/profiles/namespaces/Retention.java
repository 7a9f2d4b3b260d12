package org.kubeflow.profiles.namespaces;

import java.util.Objects;
import org.jspecify.annotations.Nullable;
import org.kubeflow.profiles.api.DeletionPolicy;
import org.kubeflow.profiles.api.Marks;
import org.kubeflow.profiles.api.Profile;
import org.kubeflow.profiles.api.ProfileClass;
import org.kubeflow.profiles.config.Settings;

/**
 * The deletion policy in force.
 *
 * @param byClass a class chose Retain at some time, which only the Profile's own spec can undo
 */
public record Retention(DeletionPolicy policy, boolean byClass) {
    private static final Retention KEPT = new Retention(DeletionPolicy.RETAIN, false);

    /** A class alone, by what it says or stops saying, never turns a kept namespace into one that will be deleted. */
    public static Retention of(
            Profile profile, Placement placement, @Nullable ProfileClass profileClass, Settings settings) {
        DeletionPolicy own = profile.spec().deletionPolicy();
        DeletionPolicy classPolicy =
                profileClass == null ? null : profileClass.spec().deletionPolicy();
        if (settings.namespaces().strategy() == Settings.Strategy.PRE_CREATED
                || profile.annotations().containsKey(Marks.RELEASE)
                || profile.unreadable().contains("spec.deletionPolicy")) {
            return KEPT;
        }
        if (own != null) {
            return new Retention(own, false);
        }
        if (!placement.created()) {
            return KEPT;
        }
        if (classPolicy == DeletionPolicy.RETAIN
                || !placement.annotation(Marks.RETAINED_BY_CLASS).isEmpty()) {
            return new Retention(DeletionPolicy.RETAIN, true);
        }
        if (classPolicy == null) {
            return new Retention(settings.deletionPolicy(), false);
        }
        DeletionPolicy before = Objects.requireNonNullElse(
                profile.status().deletionPolicy(), placement.live() == null ? classPolicy : settings.deletionPolicy());
        return new Retention(before, false);
    }

    /** At the end, a namespace that the status showed as kept is deleted only if the spec itself says so. */
    public static DeletionPolicy atDeletion(
            Profile profile,
            Placement placement,
            @Nullable ProfileClass profileClass,
            boolean classKnown,
            Settings settings) {
        DeletionPolicy shown = profile.status().deletionPolicy();
        boolean doubt = profile.spec().deletionPolicy() == null
                && (shown == DeletionPolicy.RETAIN || (shown == null && !classKnown));
        return doubt
                ? DeletionPolicy.RETAIN
                : of(profile, placement, profileClass, settings).policy();
    }
}
