package org.kubeflow.profiles.runtime;

import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import java.time.Instant;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.kubeflow.profiles.harness.Json;

class LeaseObserverTest {
    private static final Instant NOON = Instant.parse("2030-01-01T12:00:00Z");

    private final LeaseObserver observer = new LeaseObserver();

    @Test
    void aLeaseIsLiveForItsDurationFromWhenItWasSeenToChange() {
        assertThat(isLive("a", 0, 0)).isTrue();
        assertThat(isLive("a", 0, 14)).isTrue();
        assertThat(isLive("a", 0, 15)).isFalse();
        assertThat(isLive("a", 16, 16)).isTrue();
        assertThat(isLive("", 17, 17)).isFalse();
    }

    @Test
    void aHolderWhoseClockIsAheadIsNotWaitedForLonger() {
        assertThat(isLive("a", 3600, 0)).isTrue();
        assertThat(isLive("a", 3600, 15)).isFalse();
    }

    @Test
    void aLeaseThatRanOutLongAgoCountsOnceItChanges() {
        assertThat(isLive("a", -3600, 0)).isFalse();
        assertThat(isLive("a", -3598, 2)).isTrue();
    }

    @Test
    void aTimeThatCannotBeReadStopsNothing() {
        JsonNode lease = Json.yaml(
                "{metadata: {namespace: n}, spec: {holderIdentity: a, renewTime: '10000-01-01T00:59:59.000000Z'}}");

        assertThat(observer.liveAmong(List.of(lease), NOON)).hasSize(1);
        assertThat(observer.liveAmong(List.of(lease), NOON.plusSeconds(15))).isEmpty();
    }

    private boolean isLive(String holder, int renewedAt, int seenAt) {
        JsonNode lease = Json.yaml(
                "{metadata: {namespace: n}, spec: {holderIdentity: '%s', leaseDurationSeconds: 15, renewTime: '%s'}}",
                holder, NOON.plusSeconds(renewedAt));
        return !observer.liveAmong(List.of(lease), NOON.plusSeconds(seenAt)).isEmpty();
    }
}
