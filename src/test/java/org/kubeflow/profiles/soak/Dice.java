package org.kubeflow.profiles.soak;

import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Random;

/** The seeded choices of one step. Each step has its own, so that what one finds cannot shift the choices of the next. */
record Dice(Random random) {
    Dice(long seed) {
        this(new Random(seed));
    }

    Dice next() {
        return new Dice(random.nextLong());
    }

    int between(int least, int most) {
        return random.nextInt(least, most + 1);
    }

    boolean oneIn(int times) {
        return random.nextInt(times) == 0;
    }

    <T> T pick(List<T> choices) {
        return choices.get(random.nextInt(choices.size()));
    }

    <T> List<T> some(List<T> choices) {
        return choices.stream().filter(choice -> oneIn(2)).toList();
    }

    <T> List<T> shuffled(List<T> items) {
        List<T> copy = new ArrayList<>(items);
        Collections.shuffle(copy, random);
        return copy;
    }
}
