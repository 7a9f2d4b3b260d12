package org.kubeflow.profiles.desired;

import java.util.Map;
import java.util.function.Predicate;
import org.kubeflow.profiles.api.Marks;
import org.kubeflow.profiles.api.NamespaceSpec;
import org.kubeflow.profiles.api.Problem;
import org.kubeflow.profiles.api.ProfileClassSpec;
import org.kubeflow.profiles.api.Syntax;
import org.kubeflow.profiles.config.NamespaceKeys;
import org.kubeflow.profiles.config.Settings;

/** The Namespace's labels and annotations. The Profile wins over its class, and the settings over both. */
final class NamespaceMetadata {
    private static final String INJECTION = "istio-injection";

    private NamespaceMetadata() {}

    static void add(Inputs inputs, Draft draft) {
        Settings.Namespaces settings = inputs.settings().namespaces();
        String owner = inputs.profile().ownerName();
        Map<String, String> labels = draft.namespaceLabels;
        Map<String, String> annotations = draft.namespaceAnnotations;
        if (inputs.settings().kubeflow() && inputs.namespaceState().createdByOperator()) {
            labels.put(INJECTION, "enabled");
        }

        ProfileClassSpec.NamespaceDefaults defaults = inputs.defaults().namespace();
        if (defaults != null) {
            String field = inputs.inClass() + "spec.namespace";
            check(
                    field,
                    defaults.labels(),
                    defaults.annotations(),
                    NamespaceKeys::administratorMaySet,
                    "is kept for the operator or the cluster",
                    draft);
            labels.putAll(defaults.labels());
            defaults.annotations().forEach((key, value) -> annotations.put(key, value.replace("<owner>", owner)));
        }

        NamespaceSpec own = inputs.profile().namespaceSpec();
        check(
                "spec.namespace",
                own.labels(),
                own.annotations(),
                key -> NamespaceKeys.profileMaySet(key, settings.allowedKeys()),
                "is not a key that a Profile may set; remove it, or ask for it in the setting namespace.allowed-keys",
                draft);
        // An empty value removes a label, and removing an administrator's label is not for a Profile to ask.
        own.labels().forEach((key, value) -> {
            if (!value.isEmpty()) {
                labels.put(key, value);
            }
        });
        annotations.putAll(own.annotations());

        labels.putAll(inputs.fileLabels());
        labels.putAll(settings.labels());
        settings.annotations().forEach((key, value) -> annotations.put(key, value.replace("<owner>", owner)));
        annotations.put(Marks.OWNER, owner);
        if (inputs.settings().kubeflow() && !labels.containsKey(INJECTION)) {
            // Whoever made the namespace chose how it joins the mesh.
            draft.labelsLeftAlone.add(INJECTION);
        }
    }

    private static void check(
            String field,
            Map<String, String> labels,
            Map<String, String> annotations,
            Predicate<String> allowed,
            String refusal,
            Draft draft) {
        Map.of(field + ".labels", labels, field + ".annotations", annotations).entrySet().stream()
                .sorted(Map.Entry.comparingByKey())
                .forEach(map -> {
                    for (String key : map.getValue().keySet()) {
                        if (!Syntax.isKey(key)) {
                            draft.problems.add(Problem.invalid(map.getKey(), "\"" + key + "\" is not a valid key"));
                        } else if (!allowed.test(key)) {
                            draft.problems.add(Problem.notAllowed(map.getKey(), key + " " + refusal));
                        }
                    }
                });
        labels.forEach((key, value) -> {
            if (!Syntax.isLabelValue(value)) {
                draft.problems.add(Problem.invalid(
                        field + ".labels[" + key + "]",
                        "a label value has at most 63 letters, digits, dashes, dots and underscores"));
            }
        });
    }
}
