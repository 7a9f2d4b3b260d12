package org.kubeflow.profiles.config;

/** A setting that cannot work. The message is one line that names it. */
public final class InvalidSettingException extends RuntimeException {
    private static final long serialVersionUID = 1;

    public InvalidSettingException(String name, String complaint) {
        super("Setting " + name + ": " + complaint.replaceAll("\\s+", " "), null, false, false);
    }
}
