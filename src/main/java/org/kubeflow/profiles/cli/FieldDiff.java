package org.kubeflow.profiles.cli;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ArrayNode;
import com.fasterxml.jackson.databind.node.MissingNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import com.fasterxml.jackson.databind.node.TextNode;
import java.io.UncheckedIOException;
import java.util.Set;
import java.util.TreeSet;
import java.util.stream.Stream;
import org.kubeflow.profiles.api.Json;
import org.kubeflow.profiles.api.Kinds;
import org.kubeflow.profiles.api.Marks;
import org.kubeflow.profiles.api.ResourceKind;
import org.kubeflow.profiles.api.Syntax;
import org.kubeflow.profiles.apply.Bodies;
import org.kubeflow.profiles.apply.Difference;
import org.kubeflow.profiles.apply.KeyEdit;
import org.kubeflow.profiles.desired.Wanted;

/** The fields that a write would change, each with its value before and after. */
final class FieldDiff {
    private static final Set<String> BOOKKEEPING =
            Set.of(Marks.MANAGED_LABELS, Marks.MANAGED_ANNOTATIONS, Marks.MANAGED_FIELDS, Marks.CONTENT_HASH);

    private final ResourceKind kind;
    private final ArrayNode entries = Json.array();

    private FieldDiff(ResourceKind kind) {
        this.kind = kind;
    }

    static ArrayNode of(Wanted wanted, JsonNode live, Difference difference) {
        var diff = new FieldDiff(wanted.kind());
        diff.keys("labels", live, difference.labels());
        diff.keys("annotations", live, difference.annotations());
        if (difference.reference() && wanted.kind().is(Kinds.NAMESPACE)) {
            diff.add(
                    "metadata.ownerReferences",
                    live.at("/metadata/ownerReferences"),
                    wanted.metadata().path("ownerReferences"));
        }
        if (difference.body()) {
            diff.fields(
                    "", Bodies.of(wanted.kind(), live), Bodies.of(wanted.kind(), wanted.object()), formerFields(live));
        }
        return diff.entries;
    }

    static ArrayNode ofBodies(ResourceKind kind, JsonNode before, JsonNode after) {
        var diff = new FieldDiff(kind);
        diff.fields("", Bodies.of(kind, before), Bodies.of(kind, after), MissingNode.getInstance());
        return diff.entries;
    }

    private static JsonNode formerFields(JsonNode live) {
        try {
            return Json.parse(
                    live.at("/metadata/annotations").path(Marks.MANAGED_FIELDS).asText());
        } catch (UncheckedIOException e) {
            // Somebody edited the record, so the operator would remove no field either.
            return Json.object();
        }
    }

    private void keys(String map, JsonNode live, KeyEdit edit) {
        JsonNode before = live.path("metadata").path(map);
        JsonNode after = Json.tree(edit.set());
        Stream.concat(edit.set().keySet().stream(), edit.remove().stream())
                .filter(key -> !BOOKKEEPING.contains(key))
                .forEach(key -> add("metadata." + map + "." + key, before.path(key), after.path(key)));
    }

    /** @param former the fields that we set before; in a body that we share, only those can go */
    private void fields(String path, JsonNode before, JsonNode after, JsonNode former) {
        Set<String> names = new TreeSet<>();
        after.fieldNames().forEachRemaining(names::add);
        (Bodies.oursWhole(kind) ? before : former).fieldNames().forEachRemaining(names::add);
        if (before.isArray() && after.isArray() && before.size() == after.size()) {
            for (int i = 0; i < after.size(); i++) {
                fields(path + "[" + i + "]", before.path(i), after.path(i), MissingNode.getInstance());
            }
        } else if (!names.isEmpty()
                && Stream.of(before, after).allMatch(side -> side.isObject() || side.isMissingNode())) {
            names.forEach(name -> fields(
                    path.isEmpty() ? name : path + "." + name, before.path(name), after.path(name), former.path(name)));
        } else if (!(after.isObject() && before.isObject()) && !sameAmount(before, after)) {
            add(path, before, after);
        }
    }

    private boolean sameAmount(JsonNode before, JsonNode after) {
        return (kind.is(Kinds.RESOURCE_QUOTA) || kind.is(Kinds.LIMIT_RANGE))
                && Syntax.quantity(before.asText())
                        .flatMap(one -> Syntax.quantity(after.asText()).map(other -> one.compareTo(other) == 0))
                        .orElse(false);
    }

    private void add(String path, JsonNode before, JsonNode after) {
        if (before.equals(after)) {
            return;
        }
        ObjectNode entry = entries.addObject().put("path", path);
        boolean hidden = kind.is(Kinds.SECRET) && Secrets.mayHoldValue(path);
        if (!before.isMissingNode()) {
            entry.set("from", hidden ? TextNode.valueOf(Secrets.HIDDEN) : before);
        }
        if (!after.isMissingNode()) {
            entry.set("to", hidden ? TextNode.valueOf(Secrets.HIDDEN) : after);
        }
    }
}
