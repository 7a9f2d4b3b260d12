package org.kubeflow.profiles.config;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.util.Map;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class SettingsTest {
    @Test
    void thePresetChangesOnlyDefaults() {
        Settings settings = Settings.read(Map.of("PROFILE_OPERATOR_ROLES_VIEW", "auditor"));
        assertThat(settings.roles().admin()).isEqualTo("admin");
        assertThat(settings.namespaces().importByOwner()).isFalse();
        assertThat(settings.onKubeflow().roles().admin()).isEqualTo("kubeflow-admin");
        assertThat(settings.onKubeflow().roles().view()).isEqualTo("auditor");
        assertThat(settings.onKubeflow().namespaces().importByOwner()).isTrue();
        assertThat(Settings.read(Map.of("PROFILE_OPERATOR_PRESET", "kubernetes"))
                        .onKubeflow()
                        .kubeflow())
                .isFalse();
    }

    @Test
    void anEmptyAllowListAllowsNothing() {
        Settings settings =
                Settings.read(Map.of("PROFILE_OPERATOR_SCC_ALLOWED", "", "PROFILE_OPERATOR_ROLES_ALLOWED", ""));
        assertThat(settings.sccs().allowed()).isEmpty();
        assertThat(settings.roles().allowed()).isEmpty();
    }

    @Test
    void anAnnotationsValueMayHoldCommasAndEquals() {
        Settings settings = Settings.read(Map.of("PROFILE_OPERATOR_NAMESPACE_ANNOTATIONS", "a=x=1\\,y=2, b=<owner>"));
        assertThat(settings.namespaces().annotations()).isEqualTo(Map.of("a", "x=1,y=2", "b", "<owner>"));
    }

    @ParameterizedTest
    @CsvSource({
        "PRESET,openshift", "NAMESPACE_STRATEGY,adopt", "NAMESPACE_TEMPLATE,shared", "NAMESPACE_TEMPLATE,<profile>_x",
                "NAMESPACE_ALLOW_USER_DEFINED,ture",
        "NAMESPACE_LABELS,tier", "NAMESPACE_LABELS,tier=a b", "NAMESPACE_ANNOTATIONS,owner=eve", "DELETION_POLICY,Keep",
                "SCC_UID_RANGE,0-100",
        "SCC_UID_RANGE,200-100", "ISTIO_USERID_PREFIX,*", "ROLES_ALLOWED,*", "MAX_REQUESTS_IN_FLIGHT,0",
                "LOG_FORMAT,xml"
    })
    void aBadValueIsRefusedByName(String variable, String value) {
        assertThatThrownBy(() -> Settings.read(Map.of("PROFILE_OPERATOR_" + variable, value)))
                .isInstanceOf(InvalidSettingException.class)
                .hasMessageContaining("PROFILE_OPERATOR_" + variable)
                .hasMessageNotContaining("\n");
    }
}
