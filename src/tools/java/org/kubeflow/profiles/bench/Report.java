package org.kubeflow.profiles.bench;

import java.util.Locale;

/** Prints each figure as soon as it is known, so that a run that is cut short still tells something. */
final class Report {
    private Report() {}

    @SuppressWarnings("AnnotateFormatMethod") // not worth a dependency
    static void row(String what, String format, Object... figures) {
        System.out.printf("%-44s %s%n", what, String.format(Locale.ROOT, format, figures));
    }
}
