package org.kubeflow.profiles.packaging;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ArrayNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import java.nio.charset.StandardCharsets;
import java.util.Base64;
import java.util.List;
import java.util.Locale;
import java.util.Optional;
import org.kubeflow.profiles.api.Json;
import org.kubeflow.profiles.api.PermissionRule;
import org.kubeflow.profiles.api.WellKnown;
import org.kubeflow.profiles.harness.Io;

/** The ClusterServiceVersion: olm/csv.yaml, completed from an overlay and the permission model. */
final class Csv {
    private static final String DESCRIPTOR = "urn:alm:descriptor:";

    private Csv() {}

    static ObjectNode of(Release release, Kustomization overlay) {
        ObjectNode csv = Yaml.parse(release.fill(Io.read(Release.SOURCES.resolve("csv.yaml"))))
                .get(0);
        String image = release.get("IMAGE");
        csv.withObject("/metadata/annotations")
                .put("features.operators.openshift.io/disconnected", Boolean.toString(image.contains("@sha256:")))
                .put(
                        "alm-examples",
                        Json.array()
                                .addAll(Yaml.read(Release.SOURCES.resolve("examples.yaml")))
                                .toString());
        ObjectNode spec = csv.withObject("/spec");
        if (!release.get("REPLACES").isEmpty()) {
            spec.put("replaces", WellKnown.OPERATOR + ".v" + release.get("REPLACES"));
        }
        byte[] icon = Io.read(Release.SOURCES.resolve("icon.svg")).getBytes(StandardCharsets.UTF_8);
        spec.putArray("icon")
                .addObject()
                .put("base64data", Base64.getEncoder().encodeToString(icon))
                .put("mediatype", "image/svg+xml");
        spec.putArray("relatedImages")
                .addObject()
                .put("name", WellKnown.OPERATOR)
                .put("image", image);
        overlay.ofKind("CustomResourceDefinition")
                .forEach(crd ->
                        spec.withArray("/customresourcedefinitions/owned").add(owned(crd)));
        spec.putObject("install").put("strategy", "deployment").set("spec", install(overlay, image));
        return csv;
    }

    private static ObjectNode install(Kustomization overlay, String image) {
        var installed = new Kustomization(
                overlay.objects().stream().map(ObjectNode::deepCopy).toList());
        ObjectNode container = installed
                .deployment()
                .withObject("/spec/template/spec/containers/0")
                .put("image", image);
        // A Subscription can change the memory limit but not the arguments, so here the heap follows the limit.
        container.withArray("/args").set(0, "-XX:MaximumHeapSizePercent=70");
        // A bundled ServiceMonitor would fail the install wherever that API is absent.
        container
                .withArray("/env")
                .addObject()
                .put("name", "PROFILE_OPERATOR_MONITORING_SERVICE_MONITOR")
                .put("value", "true");

        container
                .withArray("/env")
                .addObject()
                .put("name", "PROFILE_OPERATOR_OLM")
                .put("value", "true");
        readOptionalConfigMaps(installed.deployment().withObject("/spec/template/spec"), container);
        List<PermissionRule> rules = Manifests.rules(installed);
        ObjectNode install = Json.object();
        install.putArray("clusterPermissions")
                .addObject()
                .put("serviceAccountName", WellKnown.OPERATOR)
                .set("rules", Rbac.clusterWide(rules));
        install.putArray("permissions")
                .addObject()
                .put("serviceAccountName", WellKnown.OPERATOR)
                .set("rules", Rbac.inOwnNamespace(rules));
        install.putArray("deployments")
                .addObject()
                .put("name", WellKnown.OPERATOR)
                .<ObjectNode>set("label", installed.deployment().at("/metadata/labels"))
                .set("spec", installed.deployment().get("spec"));
        return install;
    }

    /** Unlike a Subscription's variables, these are there from the first pod on. */
    private static void readOptionalConfigMaps(ObjectNode pod, ObjectNode container) {
        container
                .putArray("envFrom")
                .addObject()
                .putObject("configMapRef")
                .put("name", "profile-operator-settings")
                .put("optional", true);
        String volume = "namespace-labels";
        pod.withArray("/volumes")
                .removeIf(each -> each.path("name").asText().equals(volume))
                .addObject()
                .put("name", volume)
                .putObject("configMap")
                .put("name", "profile-operator-namespace-labels")
                .put("optional", true);
        container
                .withArray("/volumeMounts")
                .removeIf(each -> each.path("name").asText().equals(volume))
                .addObject()
                .put("name", volume)
                .put("mountPath", "/etc/profile-controller")
                .put("readOnly", true);
    }

    private static ObjectNode owned(JsonNode crd) {
        JsonNode stored = crd.at("/spec/versions/0");
        JsonNode schema = stored.at("/schema/openAPIV3Schema");
        String kind = crd.at("/spec/names/kind").asText();
        ObjectNode owned = Json.object()
                .put("name", Kustomization.nameOf(crd))
                .put("version", stored.path("name").asText())
                .put("kind", kind)
                .put("displayName", words(kind))
                .put("description", schema.path("description").asText());
        owned.set("specDescriptors", descriptors(schema.at("/properties/spec")));
        return owned.set("statusDescriptors", descriptors(schema.at("/properties/status")));
    }

    private static ArrayNode descriptors(JsonNode schema) {
        ArrayNode descriptors = Json.array();
        schema.path("properties").properties().forEach(field -> {
            ObjectNode descriptor = descriptors
                    .addObject()
                    .put("path", field.getKey())
                    .put("displayName", words(field.getKey()))
                    .put("description", field.getValue().path("description").asText());
            widget(field.getKey(), field.getValue())
                    .ifPresent(widget -> descriptor.putArray("x-descriptors").add(DESCRIPTOR + widget));
        });
        return descriptors;
    }

    /** The console draws any other field from its schema. */
    private static Optional<String> widget(String name, JsonNode schema) {
        return Optional.ofNullable(
                switch (schema.path("type").asText() + " " + name) {
                    case "array conditions" -> "io.kubernetes.conditions";
                    case "string namespace" -> "io.kubernetes:Namespace";
                    case "boolean suspend", "boolean locked", "boolean blocked", "boolean networkIsolation" ->
                        "com.tectonic.ui:booleanSwitch";
                    default -> null;
                });
    }

    private static String words(String camelCase) {
        return camelCase.substring(0, 1).toUpperCase(Locale.ROOT)
                + camelCase.substring(1).replaceAll("(?<=[a-z])(?=[A-Z])", " ");
    }
}
