package org.kubeflow.profiles.config;

import org.kubeflow.profiles.api.Syntax;
import org.kubeflow.profiles.api.WellKnown;

/** Which label and annotation keys may be put on a Namespace, and by whom. */
public final class NamespaceKeys {
    public static final String RULE = "a valid key outside those that the operator and the cluster keep for themselves";

    private NamespaceKeys() {}

    public static boolean administratorMaySet(String key) {
        return Syntax.isKey(key)
                && !WellKnown.isOurs(key)
                && !key.equals(WellKnown.OWNER)
                && !key.equals("kubernetes.io/metadata.name")
                && !key.startsWith("openshift.io/sa.scc.");
    }

    /** The run level switches SCC admission off, so no glob opens it to a Profile. */
    public static boolean profileMaySet(String key, Globs allowed) {
        return administratorMaySet(key) && !key.equals("openshift.io/run-level") && allowed.match(key);
    }
}
