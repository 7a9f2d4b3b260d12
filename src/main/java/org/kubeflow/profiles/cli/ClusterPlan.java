package org.kubeflow.profiles.cli;

import com.fasterxml.jackson.databind.node.ArrayNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.kubeflow.profiles.api.Json;
import org.kubeflow.profiles.api.Kinds;
import org.kubeflow.profiles.api.Marks;
import org.kubeflow.profiles.api.Problem;
import org.kubeflow.profiles.api.Profile;
import org.kubeflow.profiles.api.ProfileClass;
import org.kubeflow.profiles.api.Reason;
import org.kubeflow.profiles.api.SccRequest;
import org.kubeflow.profiles.apply.Observed;
import org.kubeflow.profiles.apply.ProfileStore;
import org.kubeflow.profiles.classes.ClassCatalog;
import org.kubeflow.profiles.controller.Assessor;
import org.kubeflow.profiles.controller.ClassCheck;
import org.kubeflow.profiles.desired.SccGrants;
import org.kubeflow.profiles.namespaces.Placement;
import org.kubeflow.profiles.platform.ApiServer;
import org.kubeflow.profiles.scc.SccSweeper;

/** What applying the files would do on this cluster, to their own Profiles and to the stored ones. */
final class ClusterPlan {
    private final ApiServer server = Launcher.service(ApiServer.class);
    private final Proposal proposal;
    private final List<ProfileClass> classes;
    private final List<ProfilePreview> previews = new ArrayList<>();
    private final ArrayNode deleting = Json.array();

    /** @param all whether every stored Profile counts, and not only those that a class in the files reaches */
    ClusterPlan(Proposal proposal, boolean all) {
        this.proposal = proposal;
        ClusterCommand.loadProfilesAndClasses();
        ClassCatalog catalog = Launcher.service(ClassCatalog.class);
        List<ProfileClass> before = List.copyOf(catalog.all());
        classes = proposal.proposeClasses(catalog);
        Set<String> edited = classes.stream().map(ProfileClass::name).collect(Collectors.toSet());
        Map<String, Profile> profiles = new TreeMap<>();
        ClusterCommand.storedProfiles().stream()
                .filter(profile -> all
                        || Stream.of(before, catalog.all())
                                .flatMap(choice -> ProfileClass.chosenBy(profile, choice).stream())
                                .anyMatch(chosen -> edited.contains(chosen.name())))
                .forEach(profile -> profiles.put(profile.name(), profile));
        proposal.profiles(Launcher.service(ProfileStore.class))
                .forEach(profile -> profiles.put(profile.name(), profile));
        for (Profile profile : profiles.values()) {
            if (profile.deleting()) {
                deleting.add(DeletionPreview.of(profile));
            } else {
                previews.add(new ProfilePreview(
                        server, Launcher.service(Assessor.class).assess(profile)));
            }
        }
        findRivals();
        previewSweep();
    }

    /** Each assessment sees the cluster as it is, and so not the namespace that another new Profile would take. */
    private void findRivals() {
        Map<String, String> takers = new HashMap<>();
        for (ProfilePreview preview : previews) {
            Placement placement = preview.assessment().placement();
            String other = placement.refusal() == null
                    ? takers.putIfAbsent(
                            placement.name(), preview.assessment().profile().name())
                    : null;
            if (other != null) {
                preview.problems()
                        .add(new Problem(
                                Reason.NAMESPACE_CONFLICT,
                                "Profile " + other + " asks for namespace " + placement.name()
                                        + " too, and only one can have it"));
            }
        }
    }

    /** A generated SCC goes with the last binding that names it. */
    private void previewSweep() {
        Map<String, ProfilePreview> lastToLeave = new TreeMap<>();
        Set<String> removed = new HashSet<>();
        previews.forEach(preview -> preview.removedBindings()
                .filter(name -> name.startsWith(SccGrants.BINDING_PREFIX + SccRequest.GENERATED_PREFIX))
                .forEach(name -> {
                    lastToLeave.put(name, preview);
                    removed.add(preview.assessment().placement().name() + "/" + name);
                }));
        if (lastToLeave.isEmpty()) {
            return;
        }
        previews.forEach(preview ->
                preview.assessment().desired().objects().forEach(wanted -> lastToLeave.remove(wanted.name())));
        server.forEach(Kinds.ROLE_BINDING, "", Marks.PROFILE, binding -> {
            String name = binding.at("/metadata/name").asText();
            if (!removed.contains(binding.at("/metadata/namespace").asText() + "/" + name)) {
                lastToLeave.remove(name);
            }
        });
        for (Observed shared : Launcher.service(SccSweeper.class).generated()) {
            ProfilePreview last = lastToLeave.get(SccGrants.BINDING_PREFIX + shared.name());
            if (last != null && !shared.kept()) {
                last.change("delete", shared.kind(), shared.name());
            }
        }
    }

    void check(RightsCheck rights) {
        classes.forEach(rights::checkClass);
        previews.forEach(preview -> rights.checkProfile(preview.assessment()));
    }

    ObjectNode toJson() {
        ObjectNode json = Json.object();
        ArrayNode listed = json.putArray("classes");
        for (ProfileClass each : classes) {
            ArrayNode problems = listed.addObject().put("name", each.name()).putArray("problems");
            Launcher.service(ClassCheck.class)
                    .tryOut(each)
                    .problems()
                    .forEach(problem -> problems.addObject()
                            .put("reason", problem.reason().text())
                            .put("message", proposal.locate("", problem)));
        }
        json.putArray("profiles")
                .addAll(previews.stream()
                        .map(preview -> preview.toJson(proposal))
                        .toList());
        return json.set("deleting", deleting);
    }
}
