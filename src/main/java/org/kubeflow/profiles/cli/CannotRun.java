package org.kubeflow.profiles.cli;

/** What stops a command. The message names the cause and the cure, and is all that the user sees. */
final class CannotRun extends RuntimeException {
    private static final long serialVersionUID = 1;

    CannotRun(String message) {
        super(message, null, false, false);
    }

    static CannotRun at(String file, int line, String complaint) {
        return new CannotRun(file + ":" + line + ": " + complaint);
    }
}
