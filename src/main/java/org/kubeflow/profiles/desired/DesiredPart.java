package org.kubeflow.profiles.desired;

/** A part of a Profile that is built outside this package, as its SCCs are. */
@FunctionalInterface
public interface DesiredPart {
    void add(Inputs inputs, StateBuilder builder);
}
