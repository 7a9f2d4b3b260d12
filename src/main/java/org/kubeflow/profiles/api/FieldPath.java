package org.kubeflow.profiles.api;

/**
 * A field of a Profile or of a ProfileClass.
 *
 * @param className empty for a field of the Profile itself
 */
public record FieldPath(String className, String path) {
    public static FieldPath of(String path) {
        return new FieldPath("", path);
    }

    public FieldPath plus(String suffix) {
        return new FieldPath(className, path + suffix);
    }

    public boolean isInClass() {
        return !className.isEmpty();
    }

    @Override
    public String toString() {
        return isInClass() ? "ProfileClass " + className + " " + path : path;
    }
}
