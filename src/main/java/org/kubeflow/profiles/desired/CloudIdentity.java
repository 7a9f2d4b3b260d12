package org.kubeflow.profiles.desired;

import com.fasterxml.jackson.databind.JsonNode;
import java.util.Collection;
import java.util.EnumMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.function.Consumer;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.kubeflow.profiles.api.FieldPath;
import org.kubeflow.profiles.api.Json;
import org.kubeflow.profiles.api.Plugin;
import org.kubeflow.profiles.api.Problem;
import org.kubeflow.profiles.api.Profile;
import org.kubeflow.profiles.api.StoredJson;
import org.kubeflow.profiles.config.Settings;

/** What one of Kubeflow's two plugins asks for: a cloud identity for {@code default-editor}. */
public record CloudIdentity(Provider provider, String name, boolean annotateOnly) {
    public enum Provider {
        AWS("AwsIamForServiceAccount", "awsIamRole", "eks.amazonaws.com/role-arn"),
        GCP("WorkloadIdentity", "gcpServiceAccount", "iam.gke.io/gcp-service-account");

        private final String pluginKind;
        private final String field;
        private final String annotation;

        Provider(String pluginKind, String field, String annotation) {
            this.pluginKind = pluginKind;
            this.field = field;
            this.annotation = annotation;
        }

        public String annotation() {
            return annotation;
        }
    }

    private static final Pattern GCP_ACCOUNT = Pattern.compile("[^@]+@([^.@]+)\\.iam\\.gserviceaccount\\.com");

    /** One for each provider; of two entries of a kind the later counts, as in Kubeflow. */
    public static Collection<CloudIdentity> of(Profile profile, Settings settings, Consumer<Problem> faults) {
        Map<Provider, CloudIdentity> identities = new EnumMap<>(Provider.class);
        if (!settings.workloadIdentity().isEmpty()) {
            identities.put(Provider.GCP, new CloudIdentity(Provider.GCP, settings.workloadIdentity(), false));
        }
        List<Plugin> plugins = profile.spec().plugins();
        for (int i = 0; i < plugins.size(); i++) {
            String field = "spec.plugins[" + i + "] (" + plugins.get(i).kind() + ")";
            read(plugins.get(i), fault -> faults.accept(Problem.invalid(FieldPath.of(field), fault)))
                    .ifPresent(identity -> identities.put(identity.provider(), identity));
        }
        return identities.values();
    }

    private static Optional<CloudIdentity> read(Plugin plugin, Consumer<String> faults) {
        Provider provider = Stream.of(Provider.values())
                .filter(each -> each.pluginKind.equals(plugin.kind()))
                .findFirst()
                .orElse(null);
        if (provider == null) {
            faults.accept("unknown plugin kind; use AwsIamForServiceAccount or WorkloadIdentity, or remove the entry");
            return Optional.empty();
        }
        if (plugin.spec() != null && StoredJson.isCut(plugin.spec())) {
            faults.accept("its spec is nested more than " + StoredJson.MOST_DEPTH + " levels deep; keep only spec."
                    + provider.field);
        }
        JsonNode name = field(plugin, provider.field);
        JsonNode annotateOnly = field(plugin, "annotateOnly");
        if (!name.isTextual() || name.asText().isBlank()) {
            faults.accept("spec." + provider.field + " must be a string that is not empty");
            return Optional.empty();
        }
        if (!annotateOnly.isBoolean() && !annotateOnly.isMissingNode() && !annotateOnly.isNull()) {
            faults.accept("spec.annotateOnly must be true or false, without quotes");
        }
        return Optional.of(new CloudIdentity(provider, name.asText(), annotateOnly.booleanValue()));
    }

    /** Kubeflow matches these keys in any letter case. */
    private static JsonNode field(Plugin plugin, String key) {
        JsonNode spec = Objects.requireNonNullElse(plugin.spec(), Json.object());
        return spec.propertyStream()
                .filter(entry -> entry.getKey().equalsIgnoreCase(key))
                .map(Map.Entry::getValue)
                .findFirst()
                .orElse(spec.path(key));
    }

    /** How the cloud's IAM names the namespace's {@code default-editor}. */
    public String subject(String namespace) {
        if (provider == Provider.AWS) {
            return "system:serviceaccount:" + namespace + ":" + Accounts.EDITOR;
        }
        Matcher account = GCP_ACCOUNT.matcher(name);
        return "serviceAccount:" + (account.matches() ? account.group(1) : "PROJECT") + ".svc.id.goog[" + namespace
                + "/" + Accounts.EDITOR + "]";
    }
}
