package org.kubeflow.profiles.desired;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import java.util.Map;
import org.kubeflow.profiles.api.Json;
import org.kubeflow.profiles.api.Kinds;
import org.kubeflow.profiles.api.Profile;
import org.kubeflow.profiles.api.ResourceKind;
import org.kubeflow.profiles.api.WellKnown;
import org.kubeflow.profiles.config.Settings;

/**
 * One object that should exist.
 *
 * @param otherName the name to use when somebody else's object has the first; for {@link Clash#RENAME}
 * @param once whether the object is made once and then left to the user
 */
public record DesiredResource(ResourceKind kind, ObjectNode object, Clash clash, String otherName, boolean once) {
    /** What to do when an object of this name exists without our labels and annotations. */
    public enum Clash {
        /** The name belongs to the Profile's contract. */
        TAKE_OVER,
        /** Use it, and never delete it. */
        BORROW,
        RENAME,
        REPORT
    }

    public DesiredResource(ResourceKind kind, ObjectNode object, Clash clash) {
        this(kind, object, clash, "", false);
    }

    public ObjectNode metadata() {
        return object.withObjectProperty("metadata");
    }

    public String name() {
        return metadata().path("name").asText();
    }

    public String namespace() {
        return metadata().path("namespace").asText();
    }

    public String id() {
        return kind.id() + "/" + name();
    }

    public String describe() {
        return kind.kind() + " " + name();
    }

    public Map<String, String> labels() {
        return Json.stringMap(metadata().path("labels"));
    }

    public Map<String, String> annotations() {
        return Json.stringMap(metadata().path("annotations"));
    }

    public boolean kept() {
        return metadata().path("annotations").has(WellKnown.KEEP);
    }

    public Step step() {
        return KindPolicy.of(kind).step();
    }

    /** Adds our labels and, unless the object is shared or outlives the Profile, the owner reference. */
    public DesiredResource labelFor(Profile profile) {
        ObjectNode labels = metadata().withObjectProperty("labels").put(WellKnown.MANAGED_BY, WellKnown.OPERATOR);
        if (kind.group().equals(Kinds.RBAC)) {
            labels.put(WellKnown.CONTENT_HASH, ContentHash.ofRbac(object));
        }
        if (kind.namespaced()) {
            labels.put(WellKnown.PROFILE, profile.name());
            if (!kept()) {
                metadata().putArray("ownerReferences").add(DesiredState.ownerReference(profile));
            }
        }
        return this;
    }

    /** Under a deletion delay, what protects the namespace must be out of the garbage collector's reach. */
    void guardAgainstCollection(Settings settings) {
        if (settings.delaysDeletion() && !kept() && (step() == Step.GUARDRAILS || guardsTheMesh())) {
            metadata().remove("ownerReferences");
            metadata().withObjectProperty("annotations").put(WellKnown.MADE_AS, name());
        }
    }

    /** Whether it is an Istio policy that does more than let users in. */
    public boolean guardsTheMesh() {
        return Members.isOwnerPolicy(kind, name())
                || (kind.is(Kinds.AUTHORIZATION_POLICY)
                        && !once
                        && metadata().path("annotations").has(WellKnown.CLASS));
    }

    /** Whether it grants the use of that object, which must therefore be ours first: a binding's role, or a role's SCC. */
    public boolean grants(ResourceKind otherKind, String otherName) {
        JsonNode role = object.path("roleRef");
        return (role.path("kind").asText().equals(otherKind.kind())
                        && role.path("name").asText().equals(otherName))
                || (kind.is(Kinds.CLUSTER_ROLE) && !otherKind.namespaced() && name().equals(otherName));
    }

    /** Its entry in the namespace's record of create-once objects. Access made for one owner is created again for the next. */
    public String onceKey() {
        String owner =
                metadata().path("annotations").path(WellKnown.RENDERED_FOR).asText();
        return ContentHash.brief(id() + "\n" + owner);
    }

    public DesiredResource renamed() {
        var copy = new DesiredResource(kind, object.deepCopy(), Clash.REPORT, "", once);
        copy.metadata().put("name", otherName);
        return copy;
    }

    /** The same as an object that outlives the Profile. */
    public DesiredResource asKept() {
        var copy = new DesiredResource(kind, object.deepCopy(), clash, otherName, once);
        copy.metadata().remove("ownerReferences");
        copy.metadata().withObjectProperty("annotations").put(WellKnown.KEEP, "true");
        return copy;
    }
}
