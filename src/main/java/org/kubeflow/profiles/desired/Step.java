package org.kubeflow.profiles.desired;

/** The steps of one reconciliation, in order. */
public enum Step {
    /** Removals of access, and updates to the body of a binding or a policy, which may also grant. */
    REVOKE,
    /** The Namespace, its labels and annotations, and the Profile's finalizer. */
    NAMESPACE,
    /** Quotas, limit ranges and network policies. */
    GUARDRAILS,
    /** Accounts, roles, bindings, Istio policies and SCCs. */
    ACCESS,
    /** A class's other objects and its copies. */
    CONTENT
}
