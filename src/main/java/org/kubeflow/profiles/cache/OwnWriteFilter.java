package org.kubeflow.profiles.cache;

import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.function.Function;
import java.util.function.Supplier;

/**
 * A watch often reports a write of ours before the server's answer does, and that would cost a needless reconciliation. So a watch event
 * of an object waits while we write it, until the answer says which version is ours.
 */
final class OwnWriteFilter {
    private final Map<String, List<HeldEvent>> heldBack = new HashMap<>();

    private record HeldEvent(String version, Runnable tell) {}

    /** Makes the write, then passes on the events that were not about it. After a failure that is all of them. */
    <T> T during(String key, Supplier<T> write, Function<T, String> versionOf) {
        synchronized (this) {
            heldBack.putIfAbsent(key, new ArrayList<>());
        }
        String ours = "";
        try {
            T answer = write.get();
            ours = versionOf.apply(answer);
            return answer;
        } finally {
            for (HeldEvent events : release(key)) {
                if (!events.version().equals(ours)) {
                    events.tell().run();
                }
            }
        }
    }

    /** Says whether the event has been held back. If not, the caller passes it on. */
    synchronized boolean holdsBack(String key, String version, Runnable tell) {
        List<HeldEvent> events = heldBack.get(key);
        return events != null && events.add(new HeldEvent(version, tell));
    }

    private synchronized List<HeldEvent> release(String key) {
        return Objects.requireNonNullElse(heldBack.remove(key), List.of());
    }
}
