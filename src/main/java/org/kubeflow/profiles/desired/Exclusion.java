package org.kubeflow.profiles.desired;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ArrayNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import java.util.function.Predicate;
import org.kubeflow.profiles.api.Subject;
import org.kubeflow.profiles.api.SubjectKind;
import org.kubeflow.profiles.config.Settings;

/** Takes users out of a binding or an Istio policy that somebody else has described. */
public final class Exclusion {
    private Exclusion() {}

    /** Says whether the object named any of them. */
    public static boolean apply(ObjectNode object, Predicate<String> excluded, Settings settings) {
        JsonNode before = object.deepCopy();
        String namespace = object.at("/metadata/namespace").asText();
        if (object.get("subjects") instanceof ArrayNode subjects) {
            subjects.removeIf(subject -> !subject.path("kind").asText().equals(SubjectKind.GROUP.text())
                    && excluded.test(Subject.userName(subject, namespace)));
        }
        if (object.at("/spec/action").asText("ALLOW").equals("ALLOW")
                && object.at("/spec/rules") instanceof ArrayNode rules) {
            rules.removeIf(rule ->
                    rule.path("when").valueStream().anyMatch(condition -> isLeftEmpty(condition, excluded, settings)));
        }
        return !object.equals(before);
    }

    /** A condition without values would admit everybody, so its rule must go. */
    private static boolean isLeftEmpty(JsonNode condition, Predicate<String> excluded, Settings settings) {
        String key = condition.path("key").asText();
        String prefix = settings.istio().useridPrefix();
        return (key.equalsIgnoreCase(MeshPolicies.userKey(settings)) || key.startsWith("request.auth."))
                && condition.get("values") instanceof ArrayNode values
                && !values.isEmpty()
                && values.removeIf(value -> excluded.test(
                                value.asText().substring(value.asText().startsWith(prefix) ? prefix.length() : 0)))
                        .isEmpty();
    }
}
