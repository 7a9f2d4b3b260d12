package org.kubeflow.profiles.packaging;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ArrayNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import java.util.ArrayList;
import java.util.List;
import org.kubeflow.profiles.api.Json;
import org.kubeflow.profiles.api.WellKnown;

/** The file-based catalog that offers one bundle. Its skipRange lets any earlier version upgrade to it. */
final class Catalog {
    private Catalog() {}

    static List<ObjectNode> of(Release release, ObjectNode csv) {
        List<ObjectNode> blobs = new ArrayList<>();
        blobs.add(blob("olm.package", WellKnown.OPERATOR)
                .put("defaultChannel", release.channels().get(0))
                .put("description", csv.at("/metadata/annotations/description").asText())
                .set("icon", csv.at("/spec/icon/0")));
        release.channels().forEach(channel -> blobs.add(channel(channel, csv)));
        blobs.add(bundle(release, csv));
        return blobs;
    }

    private static ObjectNode channel(String name, ObjectNode csv) {
        ObjectNode channel = blob("olm.channel", name).put("package", WellKnown.OPERATOR);
        channel.putArray("entries")
                .addObject()
                .put("name", Kustomization.nameOf(csv))
                .put("skipRange", csv.at("/metadata/annotations/olm.skipRange").asText())
                .setAll(csv.withObject("/spec").deepCopy().retain("replaces"));
        return channel;
    }

    private static ObjectNode bundle(Release release, ObjectNode csv) {
        ObjectNode bundle = blob("olm.bundle", Kustomization.nameOf(csv))
                .put("package", WellKnown.OPERATOR)
                .put("image", release.get("BUNDLE_IMAGE"));
        bundle.set("relatedImages", csv.at("/spec/relatedImages"));
        ArrayNode properties = bundle.putArray("properties");
        property(properties, "olm.package")
                .put("packageName", WellKnown.OPERATOR)
                .put("version", release.get("VERSION"));
        for (JsonNode api : csv.at("/spec/customresourcedefinitions/owned")) {
            property(properties, "olm.gvk")
                    .put("group", api.path("name").asText().split("\\.", 2)[1])
                    .put("version", api.path("version").asText())
                    .put("kind", api.path("kind").asText());
        }
        property(properties, "olm.csv.metadata")
                .<ObjectNode>set("annotations", csv.at("/metadata/annotations"))
                .<ObjectNode>set("labels", csv.at("/metadata/labels"))
                .<ObjectNode>set("crdDescriptions", csv.at("/spec/customresourcedefinitions"))
                .setAll(csv.withObject("/spec")
                        .deepCopy()
                        .retain(
                                "description",
                                "displayName",
                                "installModes",
                                "keywords",
                                "links",
                                "maintainers",
                                "maturity",
                                "minKubeVersion",
                                "provider"));
        return bundle;
    }

    private static ObjectNode blob(String schema, String name) {
        return Json.object().put("schema", schema).put("name", name);
    }

    private static ObjectNode property(ArrayNode properties, String type) {
        return properties.addObject().put("type", type).putObject("value");
    }
}
