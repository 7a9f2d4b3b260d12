package org.kubeflow.profiles.api;

/** Something skipped or worth a look that leaves the Profile ready. It shows as a condition of its own. */
public record Notice(Topic topic, String message) {
    public enum Topic {
        ISTIO_ABSENT("IstioPolicies", "IstioNotInstalled"),
        ISTIO_SUBJECT_SKIPPED("IstioPolicies", "SubjectSkipped"),
        ISTIO_IMPORTED("IstioPolicies", "NamespaceImported"),
        ISTIO_DISABLED("IstioPolicies", "PoliciesDisabled"),
        FIELDS_LOST("SpecIntact", "FieldsLost"),
        NAME_FIXED("NamespaceRenamed", "NameChosenOnce"),
        SCC_API_ABSENT("SecurityContextConstraints", "SccApiNotServed"),
        POD_SECURITY_STRICTER("PodSecurityCompatible", "PodSecurityStricter"),
        CLOUD_IAM_NOT_EDITED("CloudIdentity", "CloudIamNotEdited");

        private final String conditionType;
        private final String reason;

        Topic(String conditionType, String reason) {
            this.conditionType = conditionType;
            this.reason = reason;
        }

        public String conditionType() {
            return conditionType;
        }

        public String reason() {
            return reason;
        }
    }
}
