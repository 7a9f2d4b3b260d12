package org.kubeflow.profiles.plan;

import org.jspecify.annotations.Nullable;
import org.kubeflow.profiles.api.Problem;
import org.kubeflow.profiles.api.Profile;
import org.kubeflow.profiles.api.WellKnown;

/**
 * Where a Profile's namespace is, or is to be.
 *
 * @param name empty when no name could be chosen
 * @param created whether it was, or will be, made for this Profile; otherwise it is imported
 * @param refusal present exactly when the state is {@code REFUSED}
 */
public record Placement(
        State state,
        String name,
        @Nullable LiveResource live,
        boolean created,
        @Nullable Problem refusal) {
    public static final String CREATED = "created";
    public static final String IMPORTED = "imported";

    public enum State {
        OURS,
        /** Not labelled as ours yet, but we have consent or proof. */
        CLAIMABLE,
        TO_CREATE,
        TO_REQUEST,
        REFUSED
    }

    static Placement of(State state, LiveResource live, boolean created) {
        return new Placement(state, live.name(), live, created, null);
    }

    static Placement refused(String name, @Nullable LiveResource live, Problem refusal) {
        return new Placement(State.REFUSED, name, live, false, refusal);
    }

    public boolean ours() {
        return state == State.OURS;
    }

    public String origin() {
        return created ? CREATED : IMPORTED;
    }

    /** Empty on a copy, whose annotations speak of another namespace. */
    public String annotation(String key) {
        return live == null || NamespaceOwnership.isCopy(live) ? "" : live.annotation(key);
    }

    /** Kubeflow's namespaces count as created too, and so do those of release 0.1.0, which did not record the difference. */
    public boolean createdByOperator(Profile profile) {
        if (live == null) {
            return state == State.TO_CREATE || state == State.TO_REQUEST;
        }
        if (live.uid().equals(profile.status().namespaceUID())
                && profile.status().namespaceCreatedByOperator()) {
            return true;
        }
        boolean requestedAndNotYetLabelled = ours() && !NamespaceOwnership.provablyOurs(profile, live);
        return requestedAndNotYetLabelled || annotation(WellKnown.CREATED_BY).equals(WellKnown.OPERATOR);
    }
}
