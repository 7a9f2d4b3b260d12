package org.kubeflow.profiles.cli;

import com.fasterxml.jackson.databind.node.ArrayNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import java.util.Optional;
import org.kubeflow.profiles.api.Json;
import org.kubeflow.profiles.api.Kinds;
import org.kubeflow.profiles.api.Profile;
import org.kubeflow.profiles.controller.Finalization;
import org.kubeflow.profiles.namespaces.Deboarder;
import org.kubeflow.profiles.platform.ApiException;

/** What the operator would do with the namespace of a Profile that is being deleted. */
final class DeletionPreview {
    private DeletionPreview() {}

    static ObjectNode of(Profile profile) {
        ObjectNode json = Json.object().put("name", profile.name()).put("namespace", "");
        ArrayNode changes = json.putArray("changes");
        ArrayNode notes = json.putArray("notes");
        Optional<Finalization.Result> foreseen;
        try {
            foreseen = Launcher.service(Finalization.class).foresee(profile);
        } catch (ApiException e) {
            // It takes rights that the rest of a plan does not.
            notes.add("It is being deleted, and its namespace may go with it. Could not " + e.getMessage());
            return json;
        }
        if (foreseen.isEmpty()) {
            notes.add("It is being deleted, and the operator has no namespace of it left to delete or keep");
            return json;
        }
        Finalization.Result result = foreseen.get();
        boolean goes = result.way() == Deboarder.Way.DELETE;
        changes.addObject()
                .put("action", goes ? "delete" : "release")
                .put("kind", Kinds.NAMESPACE.kind())
                .put("name", result.namespace());
        notes.add("It is being deleted; when the operator finishes that, " + result.describe());
        if (goes) {
            notes.add("To keep the namespace, run: profile-operator release " + profile.name() + " --keep-objects");
        }
        return json.put("namespace", result.namespace());
    }
}
