package org.kubeflow.profiles.desired;

import java.time.Instant;
import java.util.Comparator;
import java.util.Optional;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import org.kubeflow.profiles.api.Problem;
import org.kubeflow.profiles.api.Profile;
import org.kubeflow.profiles.api.ProfileClass;
import org.kubeflow.profiles.api.Reason;
import org.kubeflow.profiles.api.Syntax;

/** Whether a Profile is locked, and when it expires. */
public record Lifetime(boolean locked, @Nullable Instant expiresAt, Instant now) {

    /** While a value cannot be read, the expiry in the status still holds. */
    public static Lifetime of(Profile profile, @Nullable ProfileClass profileClass, boolean classKnown, Instant now) {
        String own = profile.spec().expiresAt();
        String lifetime = profileClass == null ? "" : profileClass.spec().lifetime();
        boolean inDoubt = !classKnown
                || (!own.isEmpty() && Syntax.time(own).isEmpty())
                || (!lifetime.isEmpty() && Syntax.duration(lifetime).isEmpty());
        Optional<Instant> byClass = Syntax.duration(lifetime)
                .map(length ->
                        Syntax.time(profile.creationTimestamp()).orElse(now).plus(length));
        return new Lifetime(
                Boolean.TRUE.equals(profile.spec().locked()),
                Stream.of(
                                Syntax.time(own),
                                byClass,
                                Syntax.time(inDoubt ? profile.status().expiresAt() : ""))
                        .flatMap(Optional::stream)
                        .min(Comparator.naturalOrder())
                        .orElse(null),
                now);
    }

    public boolean hasPassed(@Nullable Instant time) {
        return time != null && !time.isAfter(now);
    }

    /** Whether nobody has access. */
    public boolean closed() {
        return locked || hasPassed(expiresAt);
    }

    public String expiryText() {
        return expiresAt == null ? "" : expiresAt.toString();
    }

    /** Why the Profile is not ready, while it is closed. */
    public Optional<Problem> problem() {
        String effect = ", so nobody has access and no new pod starts. Nothing is deleted. An administrator can ";
        if (locked) {
            return Optional.of(
                    new Problem(Reason.LOCKED, "The Profile is locked" + effect + "set spec.locked to false"));
        }
        return closed()
                ? Optional.of(new Problem(
                        Reason.EXPIRED,
                        "The Profile expired at " + expiresAt + effect
                                + "move spec.expiresAt, or lengthen the lifetime of its class"))
                : Optional.empty();
    }
}
