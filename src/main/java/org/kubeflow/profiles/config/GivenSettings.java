package org.kubeflow.profiles.config;

import io.smallrye.config.ConfigValue;
import java.util.Map;

/**
 * The raw settings of this process, over those of the installed operator where a command has found one.
 *
 * @param installed by the names of their variables
 */
public record GivenSettings(OperatorConfig config, Map<String, String> installed) {
    Setting read(ConfigValue value) {
        String text = value.getValue() == null
                ? installed.get(SettingVariables.variableOf(value.getName()))
                : value.getValue();
        return new Setting(value.getName(), text == null ? null : text.strip());
    }
}
