package org.kubeflow.profiles.apply;

import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.jspecify.annotations.Nullable;
import org.kubeflow.profiles.api.Marks;
import org.kubeflow.profiles.desired.Wanted;

/**
 * The writes that turn what exists in a namespace into what is wanted.
 *
 * @param unwanted our objects that are to go, or to be let go if they are kept
 */
public record Plan(List<Write> writes, List<Observed> unwanted) {
    /** @param live none when we know of no such object, which does not prove that there is none */
    public record Write(Wanted wanted, @Nullable Observed live) {}

    /** @param createdOnce the namespace's record of the create-once objects made so far */
    public static Plan of(List<Wanted> objects, List<Observed> existing, Tenancy tenancy, Set<String> createdOnce) {
        Map<String, Observed> rest = new LinkedHashMap<>();
        existing.forEach(live -> rest.put(live.id(), live));
        List<Write> writes = new ArrayList<>();
        for (Wanted object : objects) {
            Wanted wanted = named(object, rest, tenancy);
            Observed live = rest.remove(wanted.id());
            if (!(wanted.once() && createdOnce.contains(wanted.onceKey()))
                    && (live == null || !satisfied(wanted, live, tenancy))) {
                writes.add(new Write(wanted, live));
            }
        }
        return new Plan(
                writes,
                rest.values().stream()
                        .filter(live -> live.kind().namespaced() && tenancy.owns(live))
                        .toList());
    }

    /** The object under the name that it has or must take. Once it has its other name it keeps it. */
    static Wanted named(Wanted wanted, Map<String, Observed> existing, Tenancy tenancy) {
        if (wanted.clash() != Wanted.Clash.RENAME) {
            return wanted;
        }
        Observed first = existing.get(wanted.id());
        Observed other = existing.get(wanted.kind().id() + "/" + wanted.otherName());
        boolean renamed = (other != null && tenancy.owns(other))
                || (first != null && tenancy.claim(wanted, first).isEmpty());
        return renamed ? wanted.renamed() : wanted;
    }

    static boolean satisfied(Wanted wanted, Observed live, Tenancy tenancy) {
        if (wanted.once() && live.annotations().containsKey(Marks.KEEP)) {
            return live.annotation(Marks.RENDERED_FOR)
                    .equals(wanted.annotations().getOrDefault(Marks.RENDERED_FOR, ""));
        }
        return !live.deleting()
                && tenancy.claim(wanted, live)
                        .filter(claimed -> Difference.between(claimed, live).isEmpty())
                        .isPresent();
    }

    /** Whether the write would meet somebody else's object, and so be reported and not made. */
    public static boolean clashes(Write write, Tenancy tenancy) {
        return write.live() != null
                && tenancy.claim(write.wanted(), write.live()).isEmpty();
    }

    public boolean isEmpty() {
        return writes.isEmpty() && unwanted.isEmpty();
    }
}
