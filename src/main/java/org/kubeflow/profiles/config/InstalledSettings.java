package org.kubeflow.profiles.config;

import jakarta.enterprise.inject.Produces;
import jakarta.inject.Singleton;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** What a command takes from the installed operator, before any setting is read. The operator itself leaves it empty. */
@Singleton
public class InstalledSettings {
    private Map<String, String> variables = Map.of();
    private @Nullable Labels labels;

    /** @param named whether a setting names the file, so that it counts under any preset */
    public record Labels(String content, boolean named) {}

    public void adopt(Map<String, String> variables, Labels labels) {
        this.variables = variables;
        this.labels = labels;
    }

    @Produces
    @Singleton
    Settings configured(OperatorConfig config) {
        return Settings.of(new GivenSettings(config, variables), false);
    }

    LabelsFile labelsFile(Settings settings) {
        if (labels == null || !settings.namespaces().labelsFile().isEmpty()) {
            return new LabelsFile(settings);
        }
        return new LabelsFile(labels.named() || settings.olm() || settings.kubeflow() ? labels.content() : "");
    }
}
