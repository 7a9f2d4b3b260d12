package org.kubeflow.profiles.api;

import static org.assertj.core.api.Assertions.assertThat;

import java.time.Instant;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

class ConditionListsTest {
    private static final Instant MORNING = Instant.parse("2026-01-01T08:00:00Z");
    private static final Instant NOON = Instant.parse("2026-01-01T12:00:00Z");

    @ParameterizedTest
    @EnumSource(
            value = Reason.class,
            mode = EnumSource.Mode.EXCLUDE,
            names = {"PROVISIONED", "SUSPENDED"})
    void aProblemMakesItStalledOrReconciling(Reason reason) {
        assertThat(conditions(List.of(), MORNING, new Problem(reason, "why")))
                .extracting(condition -> condition.type() + "=" + condition.status() + " " + condition.reason())
                .containsExactly(
                        "Ready=False " + reason.text(),
                        (reason.needsPerson() ? "Stalled" : "Reconciling") + "=True " + reason.text());
    }

    @Test
    void theTransitionTimeMovesOnlyWithTheStatus() {
        List<Condition> first = conditions(List.of(), MORNING, Problem.invalid(FieldPath.of("a"), "b"));
        assertThat(conditions(first, NOON, Problem.notAllowed(FieldPath.of("c"), "d")))
                .extracting(Condition::lastTransitionTime)
                .containsOnly(MORNING.toString());
        assertThat(conditions(first, NOON))
                .extracting(Condition::lastTransitionTime)
                .containsExactly(NOON.toString());
    }

    @Test
    void aMessageFitsTheSchema() {
        assertThat(conditions(List.of(), NOON, Problem.invalid(FieldPath.of("a"), "b".repeat(9000)))
                        .get(0)
                        .message())
                .hasSizeLessThan(4096);
    }

    private static List<Condition> conditions(List<Condition> before, Instant now, Problem... problems) {
        return new ConditionLists(before, 1, now)
                .readiness(List.of(problems), "fine")
                .build();
    }
}
