package org.kubeflow.profiles.apply;

import java.util.Optional;
import java.util.function.Predicate;
import org.kubeflow.profiles.api.Kinds;
import org.kubeflow.profiles.api.Marks;
import org.kubeflow.profiles.api.Profile;
import org.kubeflow.profiles.desired.Accounts;
import org.kubeflow.profiles.desired.Wanted;

/**
 * Decides which objects in a Profile's namespace are that Profile's.
 *
 * @param madeByUs whether the namespace was created for the Profile, and not imported
 * @param wasOurs by UID, whether an object bore our label a moment ago
 */
public record Tenancy(Profile profile, boolean madeByUs, Predicate<String> wasOurs) {
    /** Whether there is proof enough to delete the object. A label alone is not: tools copy labels. */
    public boolean owns(Observed live) {
        boolean marked = Kinds.grantsAccess(live.kind())
                || live.annotations().containsKey(Marks.KEEP)
                || live.annotations().containsKey(Marks.CLASS);
        return live.refersTo(profile) || (live.labelledFor(profile) && marked) || wasOurs.test(live.uid());
    }

    /** What to write over the live object that has the wanted name; none when that object is somebody else's. */
    Optional<Wanted> claim(Wanted wanted, Observed live) {
        boolean ours = wanted.kind().namespaced()
                ? owns(live) || live.label(Marks.PROFILE).equals(profile.name())
                : live.label(Marks.MANAGED_BY).equals(Marks.OPERATOR) || wasOurs.test(live.uid());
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
