package org.kubeflow.profiles.harness;

/** How a command ended. */
public record Result(int exitCode, String out, String err) {
    /** The standard output of a command that has to succeed. */
    public String orThrow() {
        if (exitCode != 0) {
            throw new IllegalStateException("Exit code " + exitCode + ":\n" + out + err);
        }
        return out;
    }
}
