package org.kubeflow.profiles.apply;

/** What a decision rested on has changed meanwhile. Nothing is wrong: look again. */
public final class Outdated extends RuntimeException {
    private static final long serialVersionUID = 1;

    public Outdated(String what) {
        super(what + " keeps changing", null, false, false);
    }
}
