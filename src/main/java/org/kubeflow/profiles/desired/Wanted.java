package org.kubeflow.profiles.desired;

import com.fasterxml.jackson.databind.node.ObjectNode;
import java.util.Map;
import org.kubeflow.profiles.api.Json;
import org.kubeflow.profiles.api.Kinds;
import org.kubeflow.profiles.api.Marks;
import org.kubeflow.profiles.api.ResourceKind;

/**
 * One object that should exist.
 *
 * @param otherName the name to use when somebody else's object has the first; for {@link Clash#RENAME}
 * @param once whether the object is made once and then left to the user
 */
public record Wanted(ResourceKind kind, ObjectNode object, Clash clash, String otherName, boolean once) {
    /** What to do when an object of this name exists without our marks. */
    public enum Clash {
        /** The name belongs to the Profile's contract. */
        TAKE_OVER,
        /** Use it, and never delete it. */
        BORROW,
        RENAME,
        REPORT
    }

    /** The order of writing: limits are in place before anything can run, and before anybody is let in. */
    public enum Stage {
        ACCOUNTS,
        LIMITS,
        CONTENT,
        ACCESS
    }

    public Wanted(ResourceKind kind, ObjectNode object, Clash clash) {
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

    public Map<String, String> labels() {
        return Json.stringMap(metadata().path("labels"));
    }

    public Map<String, String> annotations() {
        return Json.stringMap(metadata().path("annotations"));
    }

    public boolean kept() {
        return metadata().path("annotations").has(Marks.KEEP);
    }

    public Stage stage() {
        if (kind.is(Kinds.SERVICE_ACCOUNT)) {
            return Stage.ACCOUNTS;
        }
        if (kind.is(Kinds.RESOURCE_QUOTA) || kind.is(Kinds.LIMIT_RANGE) || kind.is(Kinds.NETWORK_POLICY)) {
            return Stage.LIMITS;
        }
        return Kinds.grantsAccess(kind) ? Stage.ACCESS : Stage.CONTENT;
    }

    /** Its entry in the namespace's record of create-once objects. Access made for one owner is made anew for the next. */
    public String onceKey() {
        String owner = metadata().path("annotations").path(Marks.RENDERED_FOR).asText();
        return ContentHash.brief(id() + "\n" + owner);
    }

    public Wanted renamed() {
        var copy = new Wanted(kind, object.deepCopy(), Clash.REPORT, "", once);
        copy.metadata().put("name", otherName);
        return copy;
    }

    /** The same as an object that outlives the Profile. */
    public Wanted asKept() {
        var copy = new Wanted(kind, object.deepCopy(), clash, otherName, once);
        copy.metadata().remove("ownerReferences");
        copy.metadata().withObjectProperty("annotations").put(Marks.KEEP, "true");
        return copy;
    }
}
