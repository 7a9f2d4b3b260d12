package org.kubeflow.profiles.harness;

import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Random;

/** The seeded choices of one step. Each step has its own, so that what one finds cannot shift the choices of the next. */
public record Dice(Random random) {
    public Dice(long seed) {
        this(new Random(seed));
    }

    public Dice next() {
        return new Dice(random.nextLong());
    }

    public int between(int least, int most) {
        return random.nextInt(least, most + 1);
    }

    public boolean oneIn(int times) {
        return random.nextInt(times) == 0;
    }

    public <T> T pick(List<T> choices) {
        return choices.get(random.nextInt(choices.size()));
    }

    public <T> List<T> some(List<T> choices) {
        return choices.stream().filter(choice -> oneIn(2)).toList();
    }

    public <T> List<T> shuffled(List<T> items) {
        List<T> copy = new ArrayList<>(items);
        Collections.shuffle(copy, random);
        return copy;
    }
}
