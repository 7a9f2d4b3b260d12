package org.kubeflow.profiles.cli;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import org.kubeflow.profiles.api.Json;
import org.kubeflow.profiles.api.Kinds;
import org.kubeflow.profiles.api.Marks;
import org.kubeflow.profiles.api.Notice;
import org.kubeflow.profiles.api.Problem;
import org.kubeflow.profiles.api.Profile;
import org.kubeflow.profiles.api.ProfileClass;
import org.kubeflow.profiles.api.ProfileClassSpec;
import org.kubeflow.profiles.api.Reason;
import org.kubeflow.profiles.api.ResourceKind;
import org.kubeflow.profiles.api.Syntax;
import org.kubeflow.profiles.apply.Difference;
import org.kubeflow.profiles.config.LabelsFile;
import org.kubeflow.profiles.config.Settings;
import org.kubeflow.profiles.desired.Desired;
import org.kubeflow.profiles.desired.Inputs;
import org.kubeflow.profiles.desired.ResolvedClass;
import org.kubeflow.profiles.desired.Specimen;
import org.kubeflow.profiles.desired.Wanted;
import org.kubeflow.profiles.namespaces.Ledger;
import org.kubeflow.profiles.namespaces.NamespaceNames;
import org.kubeflow.profiles.namespaces.Ownership;
import org.kubeflow.profiles.namespaces.Placement;
import org.kubeflow.profiles.namespaces.Retention;
import org.kubeflow.profiles.namespaces.WantedNamespace;

/** The objects that Profiles would get on a cluster where nothing exists yet, from the files and settings alone. */
final class OfflinePlan {
    private static final List<ResourceKind> KNOWN_CLUSTER_SCOPED = List.of(
            Kinds.NAMESPACE,
            Kinds.CLUSTER_ROLE,
            Kinds.CLUSTER_ROLE_BINDING,
            Kinds.CRD,
            Kinds.SCC,
            Kinds.PROFILE,
            Kinds.PROFILE_CLASS);

    private final Proposal proposal;
    private final Settings settings;
    private final Map<String, String> fileLabels;
    private final Ownership ownership;
    private final boolean istio;
    private final boolean sccs;
    private final Map<String, ObjectNode> objects = new LinkedHashMap<>();
    private final Set<String> problems = new LinkedHashSet<>();
    private final Map<String, String> holders = new HashMap<>();

    OfflinePlan(Proposal proposal, Settings settings, String operatorNamespace, boolean istio, boolean sccs) {
        this.proposal = proposal;
        this.settings = settings;
        this.istio = istio;
        this.sccs = sccs;
        fileLabels = new LabelsFile(settings).labels();
        ownership = new Ownership(settings.namespaces(), operatorNamespace, namespace -> Optional.empty(), () -> "");
        List<ProfileClass> classes = proposal.all(Kinds.PROFILE_CLASS)
                .map(manifest -> ProfileClass.read(manifest.object()))
                .toList();
        classes.forEach(each -> desired(Specimen.plain(), Specimen.NAME, false, each)
                .problems()
                .forEach(problem -> report("", problem)));
        proposal.all(Kinds.PROFILE).forEach(manifest -> add(Profile.read(manifest.object()), classes));
    }

    List<ObjectNode> objects() {
        return List.copyOf(objects.values());
    }

    Set<String> problems() {
        return problems;
    }

    private void add(Profile profile, List<ProfileClass> classes) {
        ProfileClass chosen = ProfileClass.chosenBy(profile, classes).orElse(null);
        String namespace = namespaceOf(profile);
        boolean imported = profile.annotations().containsKey(Marks.IMPORT_FROM)
                || profile.status().namespaceOrigin().equals(Placement.IMPORTED)
                || settings.namespaces().strategy() == Settings.Strategy.PRE_CREATED;
        Desired desired = desired(profile, namespace, imported, chosen);
        List<Problem> faults = new ArrayList<>(desired.problems());
        if (chosen == null && !profile.spec().className().isEmpty()) {
            faults.add(new Problem(
                    Reason.CLASS_NOT_FOUND,
                    "spec.className: ProfileClass " + profile.spec().className()
                            + " is not in the files; add it with -f"));
        }
        namespaceFault(profile, namespace).ifPresent(faults::add);
        Stream.concat(faults.stream(), desired.complaints().stream())
                .forEach(problem -> report(profile.name(), problem));
        if (!faults.isEmpty()) {
            return;
        }
        desired.notices().stream()
                .filter(notice -> notice.topic() != Notice.Topic.ISTIO_ABSENT)
                .forEach(notice -> Output.remark("Profile " + profile.name() + ": " + notice.message()));
        var placement = new Placement(
                imported ? Placement.Standing.CLAIMABLE : Placement.Standing.TO_CREATE,
                namespace,
                null,
                !imported,
                null);
        String defaultClass = chosen != null && profile.spec().className().isEmpty() ? chosen.name() : "";
        WantedNamespace wanted = WantedNamespace.of(
                profile,
                placement,
                desired,
                Retention.of(profile, placement, chosen, settings),
                settings,
                Ledger.of(placement).during(desired, defaultClass).after(desired));
        Stream.of(List.of(wanted.wanted()), desired.shared(), desired.objects())
                .flatMap(List::stream)
                .forEach(each -> objects.put(each.namespace() + "/" + each.id(), shown(each, profile)));
    }

    private static ObjectNode shown(Wanted wanted, Profile profile) {
        ObjectNode object = Secrets.masked(wanted.kind(), Difference.forCreation(wanted));
        if (profile.uid().isEmpty()) {
            object.withObjectProperty("metadata").remove("ownerReferences");
            if (object.at("/metadata/annotations") instanceof ObjectNode annotations) {
                annotations.remove(Marks.PROFILE_UID);
            }
        }
        return object;
    }

    private void report(String profile, Problem problem) {
        problems.add(proposal.locate(profile, problem) + " (" + problem.reason().text() + ")");
    }

    private String namespaceOf(Profile profile) {
        Settings.Namespaces rules = settings.namespaces();
        return Stream.of(
                        profile.status().namespace(),
                        profile.annotations().getOrDefault(Marks.IMPORT_FROM, ""),
                        rules.allowUserDefined() ? profile.namespaceSpec().name() : "")
                .filter(name -> !name.isEmpty())
                .findFirst()
                .orElseGet(() -> {
                    String name;
                    int taken = 0;
                    do {
                        name = NamespaceNames.derive(
                                rules.template(), profile.name(), profile.ownerName(), taken++, ownership::reserved);
                    } while (holders.containsKey(name) && NamespaceNames.dependsOnUser(rules.template()));
                    return name;
                });
    }

    private Optional<Problem> namespaceFault(Profile profile, String namespace) {
        if (!Syntax.isDnsLabel(profile.name()) || !Syntax.isDnsLabel(namespace)) {
            return Optional.of(
                    Problem.invalid("metadata.name", "it, and the namespace's name, must be " + Syntax.DNS_LABEL_RULE));
        }
        if (ownership.reserved(namespace)) {
            return Optional.of(Problem.notAllowed(
                    "metadata.name", "namespace " + namespace + " is reserved; choose another name"));
        }
        return Optional.ofNullable(holders.putIfAbsent(namespace, profile.name()))
                .map(other -> new Problem(
                        Reason.NAMESPACE_CONFLICT,
                        "metadata.name: Profile " + other + " gets namespace " + namespace
                                + " too; choose another name"));
    }

    private Desired desired(Profile profile, String namespace, boolean imported, @Nullable ProfileClass chosen) {
        return Desired.of(new Inputs(
                profile,
                namespace,
                settings,
                fileLabels,
                chosen == null ? null : resolve(chosen),
                istio ? Kinds.AUTHORIZATION_POLICY : null,
                sccs,
                Set.of(),
                new Inputs.NamespaceState(Map.of(), !imported, imported)));
    }

    /** A source that is not in the files stands in as an empty one. */
    private ResolvedClass resolve(ProfileClass profileClass) {
        Map<ProfileClassSpec.Copy, JsonNode> sources = new HashMap<>();
        profileClass
                .spec()
                .copies()
                .forEach(copy -> sources.put(
                        copy,
                        proposal.all(ResolvedClass.kindOf(copy))
                                .filter(source -> source.name().equals(copy.name()))
                                .map(Manifest::object)
                                .findFirst()
                                .orElseGet(Json::object)));
        return new ResolvedClass(
                profileClass,
                profileClass.spec().resources().stream()
                        .flatMap(resource -> Stream.ofNullable(resource.object()))
                        .map(OfflinePlan::assumedKind)
                        .collect(Collectors.toSet()),
                sources);
    }

    /** Only discovery knows a kind's resource name, and nothing here needs it. */
    private static ResourceKind assumedKind(JsonNode object) {
        String apiVersion = object.path("apiVersion").asText();
        int slash = apiVersion.indexOf('/');
        String group = apiVersion.substring(0, Math.max(slash, 0));
        String kind = object.path("kind").asText();
        boolean namespaced = KNOWN_CLUSTER_SCOPED.stream()
                .noneMatch(known -> known.group().equals(group) && known.kind().equals(kind));
        return new ResourceKind(group, apiVersion.substring(slash + 1), kind, "", namespaced);
    }
}
