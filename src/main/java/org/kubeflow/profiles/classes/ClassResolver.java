package org.kubeflow.profiles.classes;

import com.fasterxml.jackson.databind.JsonNode;
import jakarta.inject.Singleton;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import org.jspecify.annotations.Nullable;
import org.kubeflow.profiles.api.Json;
import org.kubeflow.profiles.api.Kinds;
import org.kubeflow.profiles.api.Marks;
import org.kubeflow.profiles.api.Problem;
import org.kubeflow.profiles.api.Profile;
import org.kubeflow.profiles.api.ProfileClass;
import org.kubeflow.profiles.api.ProfileClassSpec;
import org.kubeflow.profiles.api.Reason;
import org.kubeflow.profiles.api.ResourceKind;
import org.kubeflow.profiles.api.Syntax;
import org.kubeflow.profiles.desired.ResolvedClass;
import org.kubeflow.profiles.platform.Discovery;
import org.kubeflow.profiles.preflight.Gap;
import org.kubeflow.profiles.preflight.Intent;
import org.kubeflow.profiles.preflight.Preflight;

/** Finds a Profile's class, and looks up what the pure code needs to know about it. */
@Singleton
public class ClassResolver {
    private final ClassCatalog catalog;
    private final CopySources copySources;
    private final Discovery discovery;
    private final Preflight preflight;

    /**
     * @param known false when there may be a class that we cannot see, so that nothing of a class's may be pruned
     * @param gaps while there is one, the sources in {@code resolved} are empty stand-ins
     */
    public record Choice(@Nullable ResolvedClass resolved, boolean known, List<Problem> problems, List<Gap> gaps) {
        public @Nullable ProfileClass source() {
            return resolved == null ? null : resolved.source();
        }
    }

    public ClassResolver(ClassCatalog catalog, CopySources copySources, Discovery discovery, Preflight preflight) {
        this.catalog = catalog;
        this.copySources = copySources;
        this.discovery = discovery;
        this.preflight = preflight;
    }

    /** Whether the catalog has every class that there is. */
    public boolean seesAllClasses() {
        return catalog.isLoaded() || !discovery.serves(Kinds.PROFILE_CLASS);
    }

    /** @param formerDefault the class that the Profile last got by default, if any */
    public Choice choose(Profile profile, String formerDefault) {
        if (!seesAllClasses()) {
            return new Choice(null, false, List.of(), List.of());
        }
        Optional<ProfileClass> chosen = ProfileClass.chosenBy(profile, catalog.all());
        if (chosen.isPresent()) {
            return resolve(chosen.get());
        }
        String named = profile.spec().className();
        if (!named.isEmpty()) {
            return notFound("spec.className: there is no ProfileClass " + named + "; create it, or name another");
        }
        if (!formerDefault.isEmpty() && catalog.keys().noneMatch(formerDefault::equals)) {
            return notFound("The default ProfileClass " + formerDefault
                    + " has been deleted. Create it again, or make another the default. To go on without a class, which prunes its objects, remove the annotation "
                    + Marks.DEFAULT_CLASS + " from the namespace");
        }
        return new Choice(null, true, List.of(), List.of());
    }

    public Choice resolve(ProfileClass profileClass) {
        Set<ResourceKind> kinds = new HashSet<>();
        for (ProfileClassSpec.Resource resource : profileClass.spec().resources()) {
            JsonNode object = Objects.requireNonNullElse(resource.object(), Json.object());
            discovery
                    .find(
                            object.path("apiVersion").asText(),
                            object.path("kind").asText())
                    .ifPresent(kinds::add);
        }
        List<Gap> gaps = new ArrayList<>();
        Map<ProfileClassSpec.Copy, JsonNode> sources = new HashMap<>();
        for (ProfileClassSpec.Copy copy : profileClass.spec().copies()) {
            List<Gap> missing = copySources.isWatched(copy)
                    ? List.of()
                    : preflight.missing(List.of(Intent.toWatch(ResolvedClass.kindOf(copy))));
            gaps.addAll(missing);
            if (!missing.isEmpty()) {
                sources.put(copy, Json.object());
            } else if (Syntax.isDnsSubdomain(copy.name())) {
                copySources.read(copy).ifPresent(source -> sources.put(copy, source));
            }
        }
        return new Choice(new ResolvedClass(profileClass, kinds, sources), true, List.of(), gaps);
    }

    private static Choice notFound(String message) {
        return new Choice(null, false, List.of(new Problem(Reason.CLASS_NOT_FOUND, message)), List.of());
    }
}
