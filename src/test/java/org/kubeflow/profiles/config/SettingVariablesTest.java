package org.kubeflow.profiles.config;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.util.Map;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

class SettingVariablesTest {
    private static final String OURS = "PROFILE_OPERATOR_";

    @ParameterizedTest
    @CsvSource({
        "PROFILE_OPERATOR_DELETE_POLICY, DELETION_POLICY",
        "PROFILE_OPERATOR_DELETIONPOLICY, DELETION_POLICY",
        "PROFILE_OPERATOR_DEFAULT_DELETION_POLICY, DELETION_POLICY",
        "PROFILE_OPERATOR_POLICY_DELETION, DELETION_POLICY",
        "PROFILES_OPERATOR_DELETION_POLICY, DELETION_POLICY",
        "PROFILE_OPERATOR_LEADER_ELECTION, LEADER_ELECTION_ENABLED",
        "PROFILE_OPERATOR_NAMESPACE_LABEL, NAMESPACE_LABELS",
        "PROFILE_OPERATOR_NAMESPACE_STRATGEY, NAMESPACE_STRATEGY",
        "PROFILE_OPERATOR_PRESTE, PRESET"
    })
    void aNearMissNamesTheLikelySetting(String given, String meant) {
        assertThatThrownBy(() -> SettingVariables.unknownAmong(Map.of(given, "x")))
                .isInstanceOf(InvalidSettingException.class)
                .hasMessageContaining(given)
                .hasMessageEndingWith(OURS + meant + "?");
    }

    @ParameterizedTest
    @ValueSource(strings = {"COLOUR", "NAMESPACE_COLOUR", "IMAGE", "VERSION", "PORT", "NAMESPACE", ""})
    void anyOtherIsOnlyReported(String name) {
        assertThat(SettingVariables.unknownAmong(Map.of(OURS + name, "x"))).containsExactly(OURS + name);
    }

    @ParameterizedTest
    @CsvSource({
        "PROFILE_OPERATOR_DELETION_POLICY, Retain",
        "profile_operator_deletion_policy, Retain",
        "PATH, /bin",
        "PROFILE_OPERATOR_SERVICE_HOST, 10.0.0.1",
        "PROFILE_OPERATOR_PORT, tcp://10.0.0.1:8080",
        "PROFILE_OPERATOR_METRICS_SERVICE_PORT, 8080",
        "PROFILE_OPERATOR_METRICS_SERVICE_PORT_METRICS, 8080",
        "PROFILE_OPERATOR_METRICS_PORT_8080_TCP, tcp://10.0.0.1:8080",
        "PROFILE_OPERATOR_MONITORING_SERVICE_HOST, 10.0.0.1",
        "PROFILE_OPERATOR_METRICS_PORT_8080_TCP_ADDR, 10.0.0.1"
    })
    void settingsAndTheVariablesOfServicesAreNeither(String name, String value) {
        assertThat(SettingVariables.unknownAmong(Map.of(name, value))).isEmpty();
    }
}
