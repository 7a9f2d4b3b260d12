package org.kubeflow.profiles.cache;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Random;
import java.util.TreeMap;
import java.util.UUID;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.kubeflow.profiles.api.Kinds;
import org.kubeflow.profiles.api.WellKnown;
import org.kubeflow.profiles.plan.diff.LiveResource;

class PackingTest {
    /** On both sides of the size that one byte holds. */
    private static final List<Integer> SIZES = List.of(0, 1, 2, 127, 128, 254, 255, 256);

    private final Random random = new Random(1);

    @Test
    void everyObjectComesBackAsItWas() {
        for (int i = 0; i < 200; i++) {
            var object = new LiveResource(
                    Kinds.ROLE_BINDING,
                    "vision",
                    text(),
                    text(),
                    text(),
                    random.nextBoolean(),
                    map(),
                    map(),
                    random.nextBoolean() ? null : new LiveResource.Reference(text(), uid(), random.nextBoolean()),
                    list(),
                    list(),
                    list(),
                    random.nextLong());

            byte[] packed = Packing.pack(object);

            assertThat(Packing.unpack(Kinds.ROLE_BINDING, "vision", packed)).isEqualTo(object);
            assertThat(Packing.name(packed)).isEqualTo(object.name());
        }
    }

    private Map<String, String> map() {
        Map<String, String> map = new TreeMap<>();
        list().forEach(key -> map.put(key, text()));
        return map;
    }

    private List<String> list() {
        return Stream.generate(this::text).limit(oneOf(SIZES)).toList();
    }

    /** UUID.fromString also takes capitals and short groups, which it would give back in another spelling. */
    private String text() {
        return oneOf(List.of(
                "vision",
                WellKnown.PROFILE,
                uid(),
                uid().toUpperCase(Locale.ROOT),
                "1-2-3-4-5",
                uid() + "\n",
                "x".repeat(oneOf(SIZES)),
                "ü".repeat(oneOf(SIZES))));
    }

    private String uid() {
        return new UUID(random.nextLong(), random.nextLong()).toString();
    }

    private <T> T oneOf(List<T> choices) {
        return choices.get(random.nextInt(choices.size()));
    }
}
