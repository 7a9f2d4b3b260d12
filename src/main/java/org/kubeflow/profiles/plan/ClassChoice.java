package org.kubeflow.profiles.plan;

import com.fasterxml.jackson.databind.JsonNode;
import java.util.Collection;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import org.jspecify.annotations.Nullable;
import org.kubeflow.profiles.api.ApiException;
import org.kubeflow.profiles.api.FieldPath;
import org.kubeflow.profiles.api.Json;
import org.kubeflow.profiles.api.Problem;
import org.kubeflow.profiles.api.Profile;
import org.kubeflow.profiles.api.ProfileClass;
import org.kubeflow.profiles.api.ProfileClassSpec;
import org.kubeflow.profiles.api.Reason;
import org.kubeflow.profiles.api.ResourceKind;
import org.kubeflow.profiles.api.Syntax;
import org.kubeflow.profiles.api.WellKnown;
import org.kubeflow.profiles.desired.ResolvedClass;

/**
 * A Profile's class, with what had to be looked up for it.
 *
 * @param known false when the Profile has a class that is missing or could not be read, so that nothing of a class's may be pruned
 */
record ClassChoice(
        @Nullable ResolvedClass resolved, boolean known, List<Problem> problems, List<ApiException> failedReads) {
    /** @param formerDefault the class that the Profile last got by default, if any */
    static ClassChoice of(Profile profile, String formerDefault, ClusterView view) {
        Collection<ProfileClass> classes;
        try {
            classes = view.classes();
        } catch (ApiException e) {
            return new ClassChoice(null, false, List.of(), List.of(e));
        }
        if (profile.unreadable().contains("spec.className")) {
            return new ClassChoice(null, false, List.of(), List.of());
        }
        Optional<ProfileClass> chosen = ProfileClass.chosenBy(profile, classes);
        if (chosen.isPresent()) {
            return of(chosen.get(), view);
        }
        String named = profile.spec().className();
        if (!named.isEmpty()) {
            return notFound(
                    FieldPath.of("spec.className"),
                    "there is no ProfileClass " + named + "; create it, or name another");
        }
        if (!formerDefault.isEmpty() && classes.stream().map(ProfileClass::name).noneMatch(formerDefault::equals)) {
            return notFound(
                    null,
                    "The default ProfileClass " + formerDefault
                            + " has been deleted. Create it again, or make another the default. To go on without a class, which prunes its objects, remove the annotation "
                            + WellKnown.DEFAULT_CLASS + " from the namespace");
        }
        return new ClassChoice(null, true, List.of(), List.of());
    }

    static ClassChoice of(ProfileClass profileClass, ClusterView view) {
        var reads = new Reads();
        Set<ResourceKind> kinds = new HashSet<>();
        for (ProfileClassSpec.Resource resource : profileClass.spec().resources()) {
            JsonNode object = Objects.requireNonNullElse(resource.object(), Json.object());
            reads.find(() -> view.findKind(
                            object.path("apiVersion").asText(),
                            object.path("kind").asText()))
                    .ifPresent(kinds::add);
        }
        Map<ProfileClassSpec.Copy, JsonNode> sources = new HashMap<>();
        profileClass.spec().copies().stream()
                .map(ProfileClassSpec.Copy::source)
                .filter(copy -> Syntax.isDnsSubdomain(copy.name()))
                .forEach(
                        copy -> reads.find(() -> view.copySource(copy)).ifPresent(source -> sources.put(copy, source)));
        return new ClassChoice(
                new ResolvedClass(profileClass, kinds, sources, reads.failures().isEmpty()),
                true,
                List.of(),
                reads.failures());
    }

    @Nullable
    ProfileClass source() {
        return resolved == null ? null : resolved.source();
    }

    private static ClassChoice notFound(@Nullable FieldPath field, String detail) {
        return new ClassChoice(
                null, false, List.of(new Problem(Reason.CLASS_NOT_FOUND, detail, true, field)), List.of());
    }
}
