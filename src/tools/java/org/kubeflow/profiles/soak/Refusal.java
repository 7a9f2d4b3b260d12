package org.kubeflow.profiles.soak;

import org.kubeflow.profiles.harness.Api;
import org.kubeflow.profiles.harness.Kind;

/** An admission policy that refuses one user's writes to one resource, until it is closed. */
public final class Refusal implements AutoCloseable {
    private static final String API = "admissionregistration.k8s.io/v1";
    private static final Kind POLICY = new Kind(API, "ValidatingAdmissionPolicy", "validatingadmissionpolicies");
    private static final Kind BINDING = Kind.of(API, "ValidatingAdmissionPolicyBinding");

    private final Api api;
    private final String name;

    /** @param reason Forbidden or Invalid */
    public Refusal(Api api, String user, Kind kind, String reason) {
        this.api = api;
        name = "refuse-" + kind.plural();
        api.create(POLICY, name, """
                spec:
                  matchConstraints:
                    resourceRules:
                    - {apiGroups: ['*'], apiVersions: ['*'], operations: [CREATE, UPDATE, DELETE], resources: [%s]}
                  validations:
                  - {expression: "request.userInfo.username != '%s'", message: refused by policy, reason: %s}
                """, kind.plural(), user, reason);
        api.create(BINDING, name, "spec: {policyName: %s, validationActions: [Deny]}", name);
    }

    @Override
    public void close() {
        api.delete(BINDING, name);
        api.delete(POLICY, name);
    }
}
