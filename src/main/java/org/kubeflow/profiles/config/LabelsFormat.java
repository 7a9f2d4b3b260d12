package org.kubeflow.profiles.config;

import java.io.ByteArrayInputStream;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;
import org.kubeflow.profiles.api.Syntax;
import org.snakeyaml.engine.v2.api.LoadSettings;
import org.snakeyaml.engine.v2.api.lowlevel.Compose;
import org.snakeyaml.engine.v2.exceptions.YamlEngineException;
import org.snakeyaml.engine.v2.nodes.MappingNode;
import org.snakeyaml.engine.v2.nodes.Node;
import org.snakeyaml.engine.v2.nodes.NodeTuple;
import org.snakeyaml.engine.v2.nodes.ScalarNode;

/** Kubeflow's labels file: one flat YAML map. Values are taken as written, so {@code 1.30} stays {@code 1.30}. */
final class LabelsFormat {
    private static final Set<String> NULLS = Set.of("", "~", "null", "Null", "NULL");

    private LabelsFormat() {}

    /** @throws IllegalArgumentException naming the line */
    static Map<String, String> parse(byte[] file) {
        Map<String, String> labels = new TreeMap<>();
        try {
            for (Node document : new Compose(LoadSettings.builder().build())
                    .composeAllFromInputStream(new ByteArrayInputStream(file))) {
                if (document instanceof MappingNode map) {
                    map.getValue().forEach(entry -> add(entry, labels));
                } else if (!text(document).isEmpty()) {
                    throw bad(document, "expected lines of the form key: value");
                }
            }
        } catch (YamlEngineException e) {
            throw new IllegalArgumentException("not YAML: " + e.getMessage(), e);
        }
        return labels;
    }

    private static void add(NodeTuple entry, Map<String, String> labels) {
        String key = text(entry.getKeyNode());
        String value = text(entry.getValueNode());
        if (!NamespaceKeys.administratorMaySet(key)) {
            throw bad(entry.getKeyNode(), "\"" + key + "\" is not " + NamespaceKeys.RULE);
        }
        if (!Syntax.isLabelValue(value)) {
            throw bad(entry.getValueNode(), "\"" + value + "\" is not a valid label value");
        }
        String earlier = labels.put(key, value);
        if (earlier != null && !earlier.equals(value)) {
            throw bad(entry.getKeyNode(), key + " is given twice, with different values");
        }
    }

    private static String text(Node node) {
        if (node instanceof ScalarNode scalar) {
            return scalar.isPlain() && NULLS.contains(scalar.getValue()) ? "" : scalar.getValue();
        }
        throw bad(node, "expected plain text, not a list or a map");
    }

    private static IllegalArgumentException bad(Node node, String complaint) {
        return new IllegalArgumentException(
                "line " + node.getStartMark().map(mark -> mark.getLine() + 1).orElse(1) + ": " + complaint);
    }
}
