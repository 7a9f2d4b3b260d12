package org.kubeflow.profiles.apply;

import java.util.Objects;
import java.util.function.Consumer;
import org.kubeflow.profiles.api.ApiException;

/** For steps that do not depend on each other, where one that fails must not hold up the rest. */
public final class Batch {
    private Batch() {}

    /**
     * Takes the step for every item, and only then throws the first failure. One that the server gave comes before an
     * {@link StaleReadException}, which is reported to nobody.
     */
    public static <T> void tryEach(Iterable<T> items, Consumer<T> step) {
        ApiException failure = null;
        StaleReadException outdated = null;
        for (T item : items) {
            try {
                step.accept(item);
            } catch (ApiException e) {
                failure = Objects.requireNonNullElse(failure, e);
            } catch (StaleReadException e) {
                outdated = Objects.requireNonNullElse(outdated, e);
            }
        }
        if (failure != null) {
            throw failure;
        }
        if (outdated != null) {
            throw outdated;
        }
    }
}
