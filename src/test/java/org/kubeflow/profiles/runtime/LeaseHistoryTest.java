package org.kubeflow.profiles.runtime;

import static org.assertj.core.api.Assertions.assertThat;

import io.fabric8.kubernetes.client.extended.leaderelection.resourcelock.LeaderElectionRecord;
import java.time.Duration;
import java.time.Instant;
import java.time.ZoneOffset;
import java.time.ZonedDateTime;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class LeaseHistoryTest {
    @ParameterizedTest
    @CsvSource({"a, 100, 3, false", "a, 101, 3, false", "a, 99, 3, true", "b, 50, 4, false", "b, 200, 2, true"})
    void onlyAnEarlierStateCounts(String holder, int renewed, int transitions, boolean wentBack) {
        var history = new LeaseHistory();
        history.saw(record("a", 100, 3));

        history.saw(record(holder, renewed, transitions));

        assertThat(history.hasGoneBack()).isEqualTo(wentBack);
        assertThat(history.hasGoneBack()).isFalse();
    }

    private static LeaderElectionRecord record(String holder, int renewed, int transitions) {
        ZonedDateTime time = Instant.ofEpochSecond(renewed).atZone(ZoneOffset.UTC);
        return new LeaderElectionRecord(holder, Duration.ofSeconds(15), time, time, transitions);
    }
}
