package org.kubeflow.profiles.namespaces;

import org.jspecify.annotations.Nullable;
import org.kubeflow.profiles.api.Marks;
import org.kubeflow.profiles.api.Problem;
import org.kubeflow.profiles.api.Profile;
import org.kubeflow.profiles.apply.Observed;

/**
 * Where a Profile's namespace is, or is to be.
 *
 * @param name empty when no name could be chosen
 * @param created whether it was, or will be, made for this Profile; otherwise it is imported
 * @param refusal present exactly when the standing is {@code REFUSED}
 */
public record Placement(
        Standing standing,
        String name,
        @Nullable Observed live,
        boolean created,
        @Nullable Problem refusal) {
    public static final String CREATED = "created";
    public static final String IMPORTED = "imported";

    public enum Standing {
        OURS,
        /** Not marked as ours yet, but we have consent or proof. */
        CLAIMABLE,
        TO_CREATE,
        TO_REQUEST,
        REFUSED
    }

    static Placement of(Standing standing, Observed live, boolean created) {
        return new Placement(standing, live.name(), live, created, null);
    }

    static Placement refused(String name, @Nullable Observed live, Problem refusal) {
        return new Placement(Standing.REFUSED, name, live, false, refusal);
    }

    public boolean ours() {
        return standing == Standing.OURS;
    }

    public String origin() {
        return created ? CREATED : IMPORTED;
    }

    /** Empty on a copy, whose annotations speak of another namespace. */
    public String annotation(String key) {
        return live == null || Ownership.isCopy(live) ? "" : live.annotation(key);
    }

    /** Kubeflow's namespaces count as created too, and so do those of release 0.1.0, which did not record the difference. */
    public boolean createdByOperator(Profile profile) {
        if (live == null) {
            return standing == Standing.TO_CREATE || standing == Standing.TO_REQUEST;
        }
        if (live.uid().equals(profile.status().namespaceUID())
                && profile.status().namespaceCreatedByOperator()) {
            return true;
        }
        boolean requestedAndNotYetMarked = ours() && !Ownership.provablyOurs(profile, live);
        return requestedAndNotYetMarked || annotation(Marks.CREATED_BY).equals(Marks.OPERATOR);
    }
}
