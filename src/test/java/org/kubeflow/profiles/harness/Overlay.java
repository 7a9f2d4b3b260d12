package org.kubeflow.profiles.harness;

import java.util.Locale;

/** The shipped ways to install. */
public enum Overlay {
    DEFAULT,
    KUBEFLOW,
    OPENSHIFT,
    PRE_CREATED;

    public String folder() {
        return "src/main/kubernetes/overlays/" + name().toLowerCase(Locale.ROOT).replace('_', '-');
    }

    public String namespace() {
        return this == KUBEFLOW ? "kubeflow" : Installation.NAME;
    }
}
