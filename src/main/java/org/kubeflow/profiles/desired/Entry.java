package org.kubeflow.profiles.desired;

import com.fasterxml.jackson.databind.node.ObjectNode;
import java.util.ArrayList;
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
        return grouped(inputs, list, defaults, own, key).stream()
                .map(group -> group.get(group.size() - 1))
                .toList();
    }

    /** The same for a list that may repeat a key: each group has the items of one key. */
    static <T> Collection<List<Entry<T>>> grouped(
            Inputs inputs, String list, List<T> defaults, List<T> own, Function<T, String> key) {
        Map<String, List<Entry<T>>> groups = byKey(defaults, inputs.inClass() + "spec." + list, true, key);
        groups.putAll(byKey(own, "spec." + list, false, key));
        return groups.values();
    }

    private static <T> Map<String, List<Entry<T>>> byKey(
            List<T> items, String field, boolean fromClass, Function<T, String> key) {
        Map<String, List<Entry<T>>> groups = new LinkedHashMap<>();
        for (int i = 0; i < items.size(); i++) {
            groups.computeIfAbsent(key.apply(items.get(i)), absent -> new ArrayList<>())
                    .add(new Entry<>(items.get(i), field + "[" + i + "]", fromClass));
        }
        return groups;
    }

    void add(ResourceKind kind, ObjectNode object, Draft draft) {
        Wanted wanted = draft.add(kind, object);
        if (fromClass) {
            draft.fromClass(wanted);
        }
    }
}
