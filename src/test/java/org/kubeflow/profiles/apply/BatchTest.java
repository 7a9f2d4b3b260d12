package org.kubeflow.profiles.apply;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.util.ArrayList;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.kubeflow.profiles.api.ApiException;

class BatchTest {
    private final List<String> tried = new ArrayList<>();

    @Test
    void triesEveryItemAndThrowsTheServersFirstFailure() {
        List<String> items = List.of("changing", "refused-1", "fine", "refused-2");

        assertThatThrownBy(() -> Batch.tryEach(items, this::step)).hasMessage("refused-1: no");
        assertThat(tried).isEqualTo(items);
    }

    @Test
    void anObjectThatKeepsChangingHoldsUpNoOtherAndIsNotForgotten() {
        assertThatThrownBy(() -> Batch.tryEach(List.of("changing", "fine"), this::step))
                .isInstanceOf(StaleReadException.class);
        assertThat(tried).containsExactly("changing", "fine");
    }

    private void step(String item) {
        tried.add(item);
        if (item.equals("changing")) {
            throw StaleReadException.ofObject(item);
        }
        if (item.startsWith("refused")) {
            throw new ApiException(item, 403, "no");
        }
    }
}
