package org.kubeflow.profiles.apply;

import com.fasterxml.jackson.databind.JsonNode;
import java.util.Arrays;
import java.util.HashMap;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;
import java.util.stream.LongStream;
import org.jspecify.annotations.Nullable;
import org.kubeflow.profiles.api.Kinds;
import org.kubeflow.profiles.api.ResourceKind;
import org.kubeflow.profiles.desired.ContentHash;

/**
 * A body reduced to hashes: one for a body that is ours whole, else a pair for each value, of its path and of itself.
 */
public final class Fingerprint {
    private static final Set<String> HOLD_QUANTITIES =
            Set.of("requests", "limits", "hard", "capacity", "overhead", "sizeLimit");

    final long[] hashes;

    Fingerprint(long[] hashes) {
        this.hashes = hashes;
    }

    static Fingerprint of(ResourceKind kind, JsonNode object) {
        if (Bodies.oursWhole(kind)) {
            return new Fingerprint(new long[] {ContentHash.asLong(Bodies.meaning(kind, object))});
        }
        var pairs = LongStream.builder();
        values(kind, object)
                .forEach((path, value) -> pairs.add(ContentHash.asLong(path)).add(ContentHash.asLong(value)));
        return new Fingerprint(pairs.build().toArray());
    }

    /** Whether the body that this was taken from has what the wanted object asks for. */
    public boolean satisfies(ResourceKind kind, JsonNode wanted) {
        if (Bodies.oursWhole(kind)) {
            return equals(of(kind, wanted));
        }
        Map<Long, Long> live = new HashMap<>();
        for (int i = 0; i < hashes.length; i += 2) {
            live.put(hashes[i], hashes[i + 1]);
        }
        return values(kind, wanted).entrySet().stream().allMatch(entry -> {
            Long found = live.get(ContentHash.asLong(entry.getKey()));
            return found == null ? mayBeOmitted(kind, entry.getValue()) : found == ContentHash.asLong(entry.getValue());
        });
    }

    /** The server leaves zero values out, but not from the maps of a ConfigMap or a Secret. */
    private static boolean mayBeOmitted(ResourceKind kind, String value) {
        boolean data = kind.is(Kinds.CONFIG_MAP) || kind.is(Kinds.SECRET);
        return !data && (value.isEmpty() || value.equals("0") || value.equals("false"));
    }

    private static Map<String, String> values(ResourceKind kind, JsonNode object) {
        Map<String, String> values = new TreeMap<>();
        if (!kind.is(Kinds.NAMESPACE)) {
            collect(Bodies.of(kind, object), "", false, kind.is(Kinds.SERVICE_ACCOUNT), values);
        }
        return values;
    }

    /** @param listsAreSets for a ServiceAccount, to whose lists OpenShift adds its own entries */
    private static void collect(
            JsonNode node, String path, boolean quantity, boolean listsAreSets, Map<String, String> values) {
        if (node.isObject()) {
            node.forEachEntry((key, value) ->
                    collect(value, path + "\n" + key, quantity || HOLD_QUANTITIES.contains(key), listsAreSets, values));
        } else if (node.isArray() && listsAreSets) {
            node.forEach(item -> values.put(path + "\t" + item.path("name").asText(), "present"));
        } else if (node.isArray()) {
            values.put(path, String.valueOf(node.size()));
            for (int i = 0; i < node.size(); i++) {
                collect(node.get(i), path + "\t" + i, quantity, false, values);
            }
        } else if (!node.isNull()) {
            values.put(path, quantity ? Bodies.amount(node.asText()) : node.asText());
        }
    }

    @Override
    public boolean equals(@Nullable Object other) {
        return other instanceof Fingerprint that && Arrays.equals(hashes, that.hashes);
    }

    @Override
    public int hashCode() {
        return Arrays.hashCode(hashes);
    }
}
