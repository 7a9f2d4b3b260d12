package org.kubeflow.profiles.apply;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import java.util.Map;
import java.util.Set;
import java.util.StringJoiner;
import java.util.function.BiFunction;
import org.kubeflow.profiles.api.Json;
import org.kubeflow.profiles.api.Marks;
import org.kubeflow.profiles.desired.Wanted;

/**
 * What must change for a live object to be as wanted. Keys that others added stay. Those that we add are recorded on
 * the object, so that they go once they are no longer wanted.
 *
 * @param reference whether the ownerReference to the Profile must be added, corrected or removed
 */
public record Difference(KeyEdit labels, KeyEdit annotations, boolean reference, boolean body) {
    /**
     * How to treat the keys that are there already.
     *
     * @param adoptPresent whether a wanted key that is present counts as one that we added
     * @param leftAlone label keys that an administrator has taken out of our hands
     */
    public record Terms(boolean adoptPresent, Set<String> leftAlone) {
        public static final Terms OURS = new Terms(true, Set.of());
    }

    public static Difference between(Wanted wanted, Observed live) {
        return between(wanted, live, wanted.kept() ? new Terms(false, Set.of()) : Terms.OURS);
    }

    public static Difference between(Wanted wanted, Observed live, Terms terms) {
        Map<String, String> labels = wanted.labels();
        Map<String, String> annotations = wanted.annotations();
        labels.keySet().removeAll(terms.leftAlone());
        Set<String> labelsBefore = Marks.split(live.annotation(Marks.MANAGED_LABELS));
        Set<String> annotationsBefore = Marks.split(live.annotation(Marks.MANAGED_ANNOTATIONS));
        record(
                Marks.MANAGED_ANNOTATIONS,
                annotations.keySet(),
                annotationsBefore,
                live.annotations(),
                terms,
                annotations);
        record(Marks.MANAGED_LABELS, labels.keySet(), labelsBefore, live.labels(), terms, annotations);
        ObjectNode fields =
                fieldNames(Bodies.oursWhole(wanted.kind()) ? Json.object() : Bodies.of(wanted.kind(), wanted.object()));
        if (!fields.isEmpty()) {
            annotations.put(Marks.MANAGED_FIELDS, fields.toString());
        }
        labelsBefore.removeAll(terms.leftAlone());

        String referenceUid =
                wanted.metadata().path("ownerReferences").path(0).path("uid").asText();
        Observed.Reference reference = live.reference();
        return new Difference(
                edit(labels, live.labels(), labelsBefore, (key, value) -> value),
                edit(annotations, live.annotations(), annotationsBefore, Observed::asKept),
                reference == null
                        ? wanted.metadata().has("ownerReferences")
                        : !(reference.exact() && reference.uid().equals(referenceUid)),
                !live.body().satisfies(wanted.kind(), wanted.object())
                        || !live.annotation(Marks.MANAGED_FIELDS)
                                .equals(annotations.getOrDefault(Marks.MANAGED_FIELDS, "")));
    }

    /** The wanted object as it is created: with the record of what we put on it. */
    public static ObjectNode forCreation(Wanted wanted) {
        Observed nothing = Observed.of(wanted.kind(), Json.object());
        ObjectNode object = wanted.object().deepCopy();
        between(wanted, nothing)
                .annotations()
                .set()
                .forEach((key, value) -> object.withObjectProperty("metadata")
                        .withObjectProperty("annotations")
                        .put(key, value));
        return object;
    }

    /** Takes our marks off an object, and leaves all else. */
    public static Difference unmarking(Observed live) {
        var difference = new Difference(KeyEdit.none(), KeyEdit.none(), live.reference() != null, false);
        live.labels().keySet().stream()
                .filter(Marks::isOurs)
                .forEach(difference.labels().remove()::add);
        if (live.label(Marks.MANAGED_BY).equals(Marks.OPERATOR)) {
            difference.labels().remove().add(Marks.MANAGED_BY);
        }
        live.annotations().keySet().stream()
                .filter(Difference::isBookkeeping)
                .forEach(difference.annotations().remove()::add);
        return difference;
    }

    public static Difference unreferencing(Observed live) {
        return new Difference(KeyEdit.none(), KeyEdit.none(), live.reference() != null, false);
    }

    public static Difference ofAnnotations(KeyEdit annotations) {
        return new Difference(KeyEdit.none(), annotations, false, false);
    }

    public static Difference ofBody() {
        return new Difference(KeyEdit.none(), KeyEdit.none(), false, true);
    }

    public boolean isEmpty() {
        return labels.isEmpty() && annotations.isEmpty() && !reference && !body;
    }

    private static boolean isBookkeeping(String key) {
        return Marks.isOurs(key) && !key.equals(Marks.UNMANAGED_LABELS);
    }

    private static void record(
            String recordKey,
            Set<String> wanted,
            Set<String> before,
            Map<String, String> live,
            Terms terms,
            Map<String, String> annotations) {
        var keys = new StringJoiner(",");
        for (String key : wanted) {
            if (!Marks.isOurs(key)
                    && !key.equals(Marks.MANAGED_BY)
                    && (terms.adoptPresent() || before.contains(key) || !live.containsKey(key))) {
                keys.add(key);
            }
        }
        if (keys.length() > 0) {
            annotations.put(recordKey, keys.toString());
        }
    }

    private static KeyEdit edit(
            Map<String, String> wanted,
            Map<String, String> live,
            Set<String> setBefore,
            BiFunction<String, String, String> asKept) {
        KeyEdit edit = KeyEdit.none();
        wanted.forEach((key, value) -> {
            if (!asKept.apply(key, value).equals(live.get(key))) {
                edit.set().put(key, value);
            }
        });
        for (String key : live.keySet()) {
            if (!wanted.containsKey(key) && (setBefore.contains(key) || isBookkeeping(key))) {
                edit.remove().add(key);
            }
        }
        return edit;
    }

    private static ObjectNode fieldNames(JsonNode body) {
        ObjectNode names = Json.object();
        if (body.isEmpty()) {
            return names;
        }
        body.propertyStream()
                .sorted(Map.Entry.comparingByKey())
                .forEach(entry -> names.set(entry.getKey(), fieldNames(entry.getValue())));
        return names;
    }
}
