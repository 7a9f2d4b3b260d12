package org.kubeflow.profiles.desired;

import com.fasterxml.jackson.databind.node.ObjectNode;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.kubeflow.profiles.api.Json;
import org.kubeflow.profiles.api.Kinds;
import org.kubeflow.profiles.api.Notice;
import org.kubeflow.profiles.api.Problem;
import org.kubeflow.profiles.api.Profile;

/**
 * What a Profile should have.
 *
 * @param namespaceLabels an empty value asks for the label's removal
 * @param labelsLeftAlone the namespace's labels that are neither set nor removed, even if we once set them
 * @param shared cluster-scoped objects that other Profiles may want too, in the order of writing
 * @param problems while there is one, nothing is provisioned and {@code objects} lacks the faulty parts
 * @param complaints faults that keep the Profile from being ready while the rest is provisioned
 * @param forbiddenBindings the names of those that were asked for, and that the allow-lists rule out
 */
public record Desired(
        Map<String, String> namespaceLabels,
        Set<String> labelsLeftAlone,
        Map<String, String> namespaceAnnotations,
        List<Wanted> objects,
        List<Wanted> shared,
        List<Problem> problems,
        List<Problem> complaints,
        List<Notice> notices,
        Set<String> forbiddenBindings) {

    public static Desired of(Inputs inputs) {
        var draft = new Draft(inputs);
        ProfileRules.check(inputs, draft);
        NamespaceMetadata.add(inputs, draft);
        Accounts.add(inputs, draft);
        Limits.add(inputs, draft);
        Members.add(inputs, draft);
        SccGrants.add(inputs, draft);
        NetworkIsolation.add(inputs, draft);
        ClassContent.add(inputs, draft);
        return draft.finish();
    }

    public static ObjectNode ownerReference(Profile profile) {
        return Json.object()
                .put("apiVersion", Kinds.PROFILE.apiVersion())
                .put("kind", Kinds.PROFILE.kind())
                .put("name", profile.name())
                .put("uid", profile.uid())
                .put("controller", true)
                .put("blockOwnerDeletion", true);
    }
}
