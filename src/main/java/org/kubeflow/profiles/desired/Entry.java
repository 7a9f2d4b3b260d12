package org.kubeflow.profiles.desired;

import com.fasterxml.jackson.databind.node.ObjectNode;
import java.util.Collection;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Function;
import org.kubeflow.profiles.api.ResourceKind;

/** An item of a list that both a class and a Profile can fill, with where it came from. */
record Entry<T>(T value, String field, boolean fromClass) {
    /** The class's items, then the Profile's, which replace those of the same key. */
    static <T> Collection<Entry<T>> merged(
            Inputs inputs, String list, List<T> defaults, List<T> own, Function<T, String> key) {
        Map<String, Entry<T>> entries = new LinkedHashMap<>();
        for (int i = 0; i < defaults.size(); i++) {
            entries.put(
                    key.apply(defaults.get(i)),
                    new Entry<>(defaults.get(i), inputs.inClass() + "spec." + list + "[" + i + "]", true));
        }
        for (int i = 0; i < own.size(); i++) {
            entries.put(key.apply(own.get(i)), new Entry<>(own.get(i), "spec." + list + "[" + i + "]", false));
        }
        return entries.values();
    }

    void add(ResourceKind kind, ObjectNode object, Draft draft) {
        Wanted wanted = draft.add(kind, object);
        if (fromClass) {
            draft.fromClass(wanted);
        }
    }
}
