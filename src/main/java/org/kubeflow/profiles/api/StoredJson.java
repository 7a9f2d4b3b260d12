package org.kubeflow.profiles.api;

import com.fasterxml.jackson.core.JsonFactory;
import com.fasterxml.jackson.core.StreamReadConstraints;
import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ArrayNode;
import com.fasterxml.jackson.databind.node.TextNode;

/** Reads whatever the API server can store. It bounds an object's size, but hardly its depth or the length of a key. */
public final class StoredJson {
    /** Far above any real object, and far below what overflows a stack. */
    public static final int MOST_DEPTH = 100;

    private static final TextNode CUT = TextNode.valueOf("(nested too deeply to be read)");

    private StoredJson() {}

    public static JsonFactory factory() {
        return JsonFactory.builder()
                // The table of names would keep a tenant's keys for good.
                .disable(JsonFactory.Feature.CANONICALIZE_FIELD_NAMES)
                .streamReadConstraints(StreamReadConstraints.builder()
                        .maxNestingDepth(Integer.MAX_VALUE)
                        .maxNameLength(Integer.MAX_VALUE)
                        .build())
                .build();
    }

    /** Puts a placeholder, in the tree itself, in place of whatever is nested too deeply. */
    public static <T extends JsonNode> T bounded(T tree) {
        cut(tree, MOST_DEPTH);
        return tree;
    }

    /** Whether a part was cut, so that the tree must not be written anywhere. */
    public static boolean isCut(JsonNode tree) {
        return tree.equals(CUT) || tree.valueStream().anyMatch(StoredJson::isCut);
    }

    private static void cut(JsonNode node, int depth) {
        if (!node.isContainerNode()) {
            return;
        }
        if (depth > 1) {
            node.forEach(child -> cut(child, depth - 1));
        } else if (node instanceof ArrayNode array && array.valueStream().anyMatch(JsonNode::isContainerNode)) {
            array.removeAll().add(CUT);
        } else {
            node.properties().stream()
                    .filter(field -> field.getValue().isContainerNode())
                    .forEach(field -> field.setValue(CUT));
        }
    }
}
