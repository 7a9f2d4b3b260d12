package org.kubeflow.profiles.apply;

import java.util.Optional;
import java.util.function.BiPredicate;
import java.util.stream.Stream;
import org.kubeflow.profiles.api.Kinds;
import org.kubeflow.profiles.api.Marks;
import org.kubeflow.profiles.api.Profile;
import org.kubeflow.profiles.desired.Accounts;
import org.kubeflow.profiles.desired.BuiltInNames;
import org.kubeflow.profiles.desired.Wanted;

/**
 * Decides which objects in a Profile's namespace are that Profile's.
 *
 * @param madeByUs whether the namespace was created for the Profile, and not imported
 * @param wasOurs whether the object with the first UID bore our label a moment ago, as the object of the Profile with
 *     the second, or with "" as a shared one
 */
public record Tenancy(Profile profile, boolean madeByUs, BiPredicate<String, String> wasOurs) {

    /**
     * Whether there is proof enough to delete the object. A label alone is not, since tools copy labels. Nor is a
     * reference alone, which is how others have their own objects collected with the Profile.
     */
    public boolean owns(Observed live) {
        if (!live.annotations().getOrDefault(Marks.MADE_AS, live.name()).equals(live.name())) {
            return false;
        }
        boolean marked = Kinds.grantsAccess(live.kind())
                || live.annotations().containsKey(Marks.KEEP)
                || live.annotations().containsKey(Marks.CLASS);
        return (live.refersTo(profile) && isRecognized(live))
                || (live.labelledFor(profile) && marked)
                || wasOurs.test(live.uid(), profile.uid());
    }

    private static boolean isRecognized(Observed live) {
        return live.labels().containsKey(Marks.PROFILE)
                || BuiltInNames.include(live.name())
                || Stream.of(live.labels(), live.annotations())
                        .flatMap(keys -> keys.keySet().stream())
                        .anyMatch(Marks::isOurs);
    }

    /** What to write over the live object that has the wanted name; none when that object is somebody else's. */
    Optional<Wanted> claim(Wanted wanted, Observed live) {
        boolean ours = wanted.kind().namespaced()
                ? owns(live) || live.label(Marks.PROFILE).equals(profile.name())
                : live.label(Marks.MANAGED_BY).equals(Marks.OPERATOR) || wasOurs.test(live.uid(), "");
        if (ours && !wanted.kind().namespaced() && live.kept()) {
            // A released namespace still uses this shared object, whoever else does.
            return Optional.of(wanted.asKept());
        }
        return switch (wanted.clash()) {
            case TAKE_OVER -> Optional.of(wanted);
            case RENAME, REPORT -> ours ? Optional.of(wanted) : Optional.empty();
            case BORROW -> {
                boolean standard = madeByUs
                        && (live.name().equals(Accounts.EDITOR) || live.name().equals(Accounts.VIEWER));

                yield Optional.of(!live.kept() && (ours || standard) ? wanted : wanted.asKept());
            }
        };
    }
}
