package org.kubeflow.profiles.controller;

import jakarta.inject.Singleton;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import java.util.stream.Collectors;
import org.kubeflow.profiles.api.Json;
import org.kubeflow.profiles.api.Kinds;
import org.kubeflow.profiles.api.Problem;
import org.kubeflow.profiles.api.ProfileClass;
import org.kubeflow.profiles.api.ProfileClassStatus;
import org.kubeflow.profiles.api.Reason;
import org.kubeflow.profiles.apply.Batch;
import org.kubeflow.profiles.classes.ClassCatalog;
import org.kubeflow.profiles.desired.Desired;
import org.kubeflow.profiles.desired.Wanted;
import org.kubeflow.profiles.platform.ApiException;
import org.kubeflow.profiles.platform.ApiServer;
import org.kubeflow.profiles.preflight.Gap;

/** Keeps each ProfileClass's status: its faults, the rights that it lacks, and how far it has reached its Profiles. */
@Singleton
public class ClassStatuses {
    private final ClassCatalog catalog;
    private final ClassCheck check;
    private final ProfileStates states;
    private final ApiServer server;
    private final Map<String, Checked> rights = new ConcurrentHashMap<>();

    private record Checked(String content, List<Gap> gaps) {}

    public ClassStatuses(ClassCatalog catalog, ClassCheck check, ProfileStates states, ApiServer server) {
        this.catalog = catalog;
        this.check = check;
        this.states = states;
        this.server = server;
    }

    /** Has the rights reviewed again at the next {@link #tend}. */
    public void doubtRights() {
        rights.replaceAll((name, checked) -> new Checked("", checked.gaps()));
    }

    public long missingRights() {
        return rights.values().stream()
                .flatMap(checked -> checked.gaps().stream())
                .map(Gap::right)
                .distinct()
                .count();
    }

    public void tend() {
        rights.keySet().retainAll(catalog.keys().collect(Collectors.toSet()));
        if (catalog.all().isEmpty() || !states.complete()) {
            return;
        }
        Batch.tryEach(catalog.all(), this::writeStatus);
    }

    private void writeStatus(ProfileClass profileClass) {
        ProfileClassStatus status = status(profileClass);
        if (status.equals(profileClass.status())) {
            return;
        }
        try {
            server.replaceStatus(Kinds.PROFILE_CLASS, profileClass.name(), profileClass.uid(), Json.tree(status));
        } catch (ApiException e) {
            if (!e.notFound()) {
                throw e;
            }
        }
    }

    private ProfileClassStatus status(ProfileClass profileClass) {
        List<Problem> problems = new ArrayList<>();
        List<Gap> gaps = List.of();
        try {
            Desired triedOut = check.tryOut(profileClass);
            problems.addAll(triedOut.problems());
            gaps = gaps(profileClass, triedOut);
        } catch (ApiException e) {
            problems.add(new Problem(Reason.APPLY_FAILED, "Could not " + e.getMessage()));
        }
        if (!gaps.isEmpty()) {
            problems.add(ConditionLists.missingPermissions(gaps));
        }
        List<ProfileStates.State> users = states.all().stream()
                .filter(state -> state.className().equals(profileClass.name()))
                .toList();
        String revision = profileClass.revision();
        int upToDate = (int) users.stream()
                .filter(state -> state.ready() && state.classRevision().equals(revision))
                .count();
        var conditions = new ConditionLists(
                        profileClass.status().conditions(), profileClass.generation(), Instant.now())
                .readiness(problems, "The class can be used");
        return new ProfileClassStatus(
                profileClass.generation(), users.size(), upToDate, conditions.build(), ConditionLists.capped(gaps));
    }

    private List<Gap> gaps(ProfileClass profileClass, Desired triedOut) {
        String content = profileClass.revision()
                + triedOut.objects().stream().map(Wanted::id).toList();
        Checked checked = rights.get(profileClass.name());
        if (checked == null || !checked.content().equals(content)) {
            checked = new Checked(content, check.missingRights(triedOut));
            rights.put(profileClass.name(), checked);
        }
        return checked.gaps();
    }
}
