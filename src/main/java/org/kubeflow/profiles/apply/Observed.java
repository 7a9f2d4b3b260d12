package org.kubeflow.profiles.apply;

import com.fasterxml.jackson.databind.JsonNode;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.jspecify.annotations.Nullable;
import org.kubeflow.profiles.api.Json;
import org.kubeflow.profiles.api.Kinds;
import org.kubeflow.profiles.api.Marks;
import org.kubeflow.profiles.api.Profile;
import org.kubeflow.profiles.api.ResourceKind;
import org.kubeflow.profiles.desired.ContentHash;

/**
 * What we keep of a live object: enough to compare it and to patch it. Its body is only a fingerprint, so no Secret's
 * value stays in memory.
 *
 * @param annotations with long values that are not ours replaced by a digest
 * @param fields the names of the body's top-level fields, where the body is ours whole
 */
public record Observed(
        ResourceKind kind,
        String namespace,
        String name,
        String uid,
        String version,
        boolean deleting,
        Map<String, String> labels,
        Map<String, String> annotations,
        @Nullable Reference reference,
        List<String> fields,
        Fingerprint body) {

    private static final int LONGEST_VALUE = 256;

    /** An ownerReference to a Profile. It is exact when it is the only one, and has the flags that we set. */
    public record Reference(String name, String uid, boolean exact) {}

    public static Observed of(ResourceKind kind, JsonNode object) {
        JsonNode metadata = object.path("metadata");
        Map<String, String> annotations = Json.stringMap(metadata.path("annotations"));
        annotations.replaceAll(Observed::asKept);
        List<JsonNode> references = metadata.path("ownerReferences")
                .valueStream()
                .filter(Observed::refersToProfile)
                .toList();
        return new Observed(
                kind,
                metadata.path("namespace").asText(),
                metadata.path("name").asText(),
                metadata.path("uid").asText(),
                metadata.path("resourceVersion").asText(),
                metadata.hasNonNull("deletionTimestamp"),
                Json.stringMap(metadata.path("labels")),
                annotations,
                references.stream()
                        .findFirst()
                        .map(first -> new Reference(
                                first.path("name").asText(),
                                first.path("uid").asText(),
                                references.size() == 1
                                        && first.path("controller").asBoolean()
                                        && first.path("blockOwnerDeletion").asBoolean()))
                        .orElse(null),
                Bodies.oursWhole(kind)
                        ? Bodies.of(kind, object)
                                .propertyStream()
                                .map(Map.Entry::getKey)
                                .toList()
                        : List.of(),
                Fingerprint.of(kind, object));
    }

    static boolean refersToProfile(JsonNode reference) {
        return reference.path("kind").asText().equals(Kinds.PROFILE.kind())
                && reference.path("apiVersion").asText().startsWith(Kinds.PROFILE.group() + "/");
    }

    /** The form in which an annotation's value is kept, and so compared. */
    static String asKept(String key, String value) {
        boolean read = Marks.isOurs(key) || key.equals(Marks.OWNER);
        return read || (value.length() <= LONGEST_VALUE && !key.endsWith("/last-applied-configuration"))
                ? value
                : ContentHash.of(value);
    }

    /** Whether one resourceVersion was written after another of the same kind. */
    static boolean newer(String version, String than) {
        return version.length() == than.length() ? version.compareTo(than) > 0 : version.length() > than.length();
    }

    public String id() {
        return kind.id() + "/" + name;
    }

    public String label(String key) {
        return labels.getOrDefault(key, "");
    }

    public String annotation(String key) {
        return annotations.getOrDefault(key, "");
    }

    public boolean refersTo(Profile profile) {
        return reference != null && reference.uid().equals(profile.uid());
    }

    public boolean markedFor(String profileUid) {
        return annotation(Marks.PROFILE_UID).equals(profileUid);
    }

    public boolean labelledFor(Profile profile) {
        return label(Marks.PROFILE).equals(profile.name())
                && label(Marks.MANAGED_BY).equals(Marks.OPERATOR);
    }

    /** Whether it holds data or is the user's, and must never be deleted. */
    public boolean kept() {
        return kind.is(Kinds.CLAIM) || (annotations.containsKey(Marks.KEEP) && !Kinds.grantsAccess(kind));
    }

    public Observed withoutAnnotations(Set<String> keys) {
        Map<String, String> rest = new KeyEdit(Map.of(), keys).appliedTo(annotations);
        return new Observed(kind, namespace, name, uid, version, deleting, labels, rest, reference, fields, body);
    }

    Observed atVersion(String other) {
        return new Observed(kind, namespace, name, uid, other, deleting, labels, annotations, reference, fields, body);
    }
}
