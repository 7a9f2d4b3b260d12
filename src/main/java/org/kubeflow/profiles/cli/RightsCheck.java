package org.kubeflow.profiles.cli;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ArrayNode;
import io.micrometer.core.instrument.MeterRegistry;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import org.kubeflow.profiles.api.Json;
import org.kubeflow.profiles.api.Problem;
import org.kubeflow.profiles.api.ProfileClass;
import org.kubeflow.profiles.classes.ClassResolver;
import org.kubeflow.profiles.config.Settings;
import org.kubeflow.profiles.controller.Assessment;
import org.kubeflow.profiles.controller.Assessor;
import org.kubeflow.profiles.controller.ClassCheck;
import org.kubeflow.profiles.desired.Desired;
import org.kubeflow.profiles.platform.ApiServer;
import org.kubeflow.profiles.platform.Discovery;
import org.kubeflow.profiles.platform.Traffic;
import org.kubeflow.profiles.preflight.Gap;
import org.kubeflow.profiles.preflight.Intent;
import org.kubeflow.profiles.preflight.OperatorNeeds;
import org.kubeflow.profiles.preflight.Preflight;
import org.kubeflow.profiles.preflight.Reviews;
import org.kubeflow.profiles.preflight.Right;

/**
 * Collects the rights that one user lacks. Only the reviews are made as that user: the cluster is read with the
 * caller's rights, so that an account which may not even list Profiles gets its whole report at once.
 */
final class RightsCheck {
    private final ApiServer asUser;
    private final Preflight preflight;
    private final Map<Right, Gap> gaps = new LinkedHashMap<>();

    /** @param user none for the caller */
    RightsCheck(@Nullable String user) {
        asUser = user == null
                ? Launcher.service(ApiServer.class)
                : Launcher.service(ApiServer.class).as(user);
        preflight = new Preflight(
                new Reviews(asUser, Launcher.service(Traffic.class), Launcher.service(MeterRegistry.class)),
                asUser,
                Launcher.service(Discovery.class));
    }

    String user() {
        return asUser.whoAmI();
    }

    void check(List<Intent> intents) {
        add(preflight.missing(intents));
    }

    void checkSettings(Settings settings) {
        check(OperatorNeeds.all(
                settings,
                Launcher.service(ApiServer.class).ownNamespace(),
                OperatorNeeds.Apis.served(Launcher.service(Discovery.class)),
                Set.of()));
    }

    /** @return the faults of the class, whose faulty parts go unchecked */
    List<Problem> checkClass(ProfileClass profileClass) {
        var classCheck =
                new ClassCheck(Launcher.service(ClassResolver.class), Launcher.service(Assessor.class), preflight);
        Desired triedOut = classCheck.tryOut(profileClass);
        add(classCheck.missingRights(triedOut));
        return triedOut.problems();
    }

    /** Everything that the Profile has counts, also what is in place, since that must be kept right. */
    void checkProfile(Assessment assessment) {
        Desired desired = assessment.desired();
        boolean placed = assessment.placement().refusal() == null;
        List<Intent> intents = Intent.knownRoles(desired);
        intents.addAll(OperatorNeeds.onProfiles());
        assessment.kinds().forEach(kind -> intents.add(Intent.toWatch(kind)));
        if (placed) {
            intents.addAll(assessment.namespace().intents());
        }
        Stream.concat(desired.shared().stream(), desired.objects().stream())
                .forEach(wanted -> intents.add(Intent.toManage(
                        wanted, false, placed && assessment.placement().live() != null)));
        check(intents);
    }

    private void add(List<Gap> found) {
        found.forEach(gap -> gaps.putIfAbsent(gap.right(), gap));
    }

    /** Without those that a wider gap includes. */
    List<Gap> gaps() {
        return gaps.values().stream()
                .filter(gap -> !gap.right().impliedBy(gaps.keySet()))
                .toList();
    }

    ArrayNode rows() {
        ArrayNode rows = Json.array();
        for (Gap gap : gaps()) {
            Right right = gap.right();
            rows.addObject()
                    .put("verb", right.verb())
                    .put("apiGroup", right.group())
                    .put("resource", right.url().isEmpty() ? right.resource() : right.url())
                    .put("name", right.name())
                    .put("namespace", right.namespace())
                    .put("why", gap.why());
        }
        return rows;
    }

    static void printTable(JsonNode rows) {
        Output.table(rows, "verb", "resource", "apiGroup", "name", "namespace", "why");
    }
}
