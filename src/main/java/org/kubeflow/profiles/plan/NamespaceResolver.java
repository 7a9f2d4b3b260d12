package org.kubeflow.profiles.plan;

import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.kubeflow.profiles.api.FieldPath;
import org.kubeflow.profiles.api.Json;
import org.kubeflow.profiles.api.Kinds;
import org.kubeflow.profiles.api.Problem;
import org.kubeflow.profiles.api.Profile;
import org.kubeflow.profiles.api.ProfileStatus;
import org.kubeflow.profiles.api.Reason;
import org.kubeflow.profiles.api.Subject;
import org.kubeflow.profiles.api.SubjectKind;
import org.kubeflow.profiles.api.Syntax;
import org.kubeflow.profiles.api.WellKnown;
import org.kubeflow.profiles.config.Settings;
import org.kubeflow.profiles.desired.ProfileRules;

/** Finds a Profile's namespace, or chooses the name of a new one.  */
public record NamespaceResolver(ClusterView view) {
    private static final int MOST_NAMESAKES = 1000;

    /** The namespace that is the Profile's already, as the server has it now. */
    public Optional<Placement> held(Profile profile) {
        ProfileStatus status = profile.status();
        Optional<Placement> recorded = oursAmong(Stream.of(status.namespace()), profile);
        if (recorded.isPresent() || !status.namespaceUID().isEmpty()) {
            return recorded;
        }
        List<LiveResource> labelled = view.namespacesLabelled(profile.name()).stream()
                .filter(namespace -> NamespaceOwnership.provablyOurs(profile, namespace))
                .toList();
        Stream<String> originals =
                labelled.stream().filter(NamespaceOwnership::isOriginal).map(LiveResource::name);
        return oursAmong(Stream.concat(originals, Stream.of(profile.name())), profile)
                .or(() -> labelled.isEmpty()
                        ? Optional.empty()
                        : Optional.of(choose(profile)).filter(Placement::ours));
    }

    private Optional<Placement> oursAmong(Stream<String> names, Profile profile) {
        return names.filter(Syntax::isDnsLabel)
                .flatMap(name -> view.fresh(Kinds.NAMESPACE, "", name).stream())
                .map(namespace -> ownership(profile).judge(profile, namespace))
                .filter(Placement::ours)
                .findFirst();
    }

    Placement resolve(Profile profile) {
        Placement placement = find(profile);
        LiveResource live = placement.live();
        return live != null && placement.state() == Placement.State.CLAIMABLE && isBlockedOwnersReturn(profile, live)
                ? Placement.refused(
                        live.name(),
                        live,
                        new Problem(
                                Reason.NAMESPACE_CONFLICT,
                                "Namespace " + live.name()
                                        + " waits for its deletion, and its owner is blocked, so only the spec that it had brings it back. To import it, run: "
                                        + NamespaceOwnership.consentCommand(profile, live.name())))
                : placement;
    }

    /** A blocked owner may have created the Profile again, to let somebody else in. */
    private boolean isBlockedOwnersReturn(Profile profile, LiveResource namespace) {
        Subject owner = profile.spec().owner();
        return owner != null
                && owner.kind() != SubjectKind.GROUP
                && !NamespaceOwnership.consents(profile, namespace)
                && PendingDeletion.on(namespace)
                        .filter(pending -> !pending.isUndoneBy(profile))
                        .isPresent()
                && view.groups().blocked().contains(Subject.userName(Json.tree(owner), namespace.name()));
    }

    private Placement find(Profile profile) {
        ProfileStatus status = profile.status();
        Optional<LiveResource> cached = view.cached(Kinds.NAMESPACE, status.namespace()).orElse(List.of()).stream()
                .filter(namespace -> NamespaceOwnership.provablyOurs(profile, namespace))
                .findFirst();
        if (cached.isPresent()) {
            return ownership(profile).judge(profile, cached.get());
        }
        if (Syntax.isDnsLabel(status.namespace())) {
            Placement chosen = lookAgain(profile, status.namespace());
            // A name that was only announced, and that somebody else took first, is given up.
            if (chosen.refusal() == null || !status.namespaceUID().isEmpty()) {
                return chosen;
            }
        }
        Map<Boolean, List<String>> labelled = view.namespacesLabelled(profile.name()).stream()
                .filter(namespace -> NamespaceOwnership.provablyOurs(profile, namespace)
                        || NamespaceOwnership.restored(profile, namespace))
                .collect(Collectors.partitioningBy(
                        NamespaceOwnership::isOriginal, Collectors.mapping(LiveResource::name, Collectors.toList())));
        List<String> originals = labelled.getOrDefault(true, List.of());
        if (!originals.isEmpty()) {
            return originals.size() == 1 ? look(profile, originals.get(0)) : byConsent(profile, originals);
        }
        // Those that record no name of their own may be copies, so only the name that the Profile would choose counts.
        List<String> unproven = labelled.getOrDefault(false, List.of());
        Placement chosen = choose(profile);
        return unproven.isEmpty() || (chosen.live() != null && chosen.refusal() == null)
                ? chosen
                : byConsent(profile, unproven);
    }

    /** What stands in for an imported namespace counts as imported too, since that is where its data is restored. */
    private Placement lookAgain(Profile profile, String name) {
        Placement placement = look(profile, name);
        if (placement.refusal() != null) {
            return placement;
        }
        if (placement.live() == null && profile.annotations().containsKey(WellKnown.IMPORT_FROM)) {
            return missing(profile, name);
        }
        return profile.status().namespaceOrigin().equals(Placement.IMPORTED)
                ? new Placement(placement.state(), name, placement.live(), false, null)
                : placement;
    }

    /** Any of these may be the Profile's, or a copy. A guess could later delete the wrong one. */
    private Placement byConsent(Profile profile, List<String> candidates) {
        List<String> names = candidates.stream().sorted().toList();
        String first = names.get(0);
        return names.stream()
                .map(name -> look(profile, name))
                .filter(placement -> placement.live() != null && NamespaceOwnership.consents(profile, placement.live()))
                .map(placement -> placement.refusal() == null
                        ? new Placement(Placement.State.CLAIMABLE, placement.name(), placement.live(), false, null)
                        : placement)
                .findFirst()
                .orElseGet(() -> Placement.refused(
                        first,
                        null,
                        new Problem(
                                Reason.NAMESPACE_CONFLICT,
                                "This Profile's labels and annotations are on " + String.join(", ", names)
                                        + ", but may have been copied there. For a new namespace, remove the label "
                                        + WellKnown.PROFILE
                                        + " from each. To choose one, give it consent, as with: "
                                        + NamespaceOwnership.consentCommand(profile, first))));
    }

    private Placement choose(Profile profile) {
        // Kubeflow's controller knew no other name, and its namespaces have no label of ours.
        Placement namesake = Syntax.isDnsLabel(profile.name()) ? look(profile, profile.name()) : null;
        if (namesake != null && namesake.ours()) {
            return namesake;
        }
        Optional<Problem> fault = ProfileRules.fundamental(profile).stream().findFirst();
        if (fault.isPresent() || namesake == null) {
            return Placement.refused("", null, fault.orElse(ProfileRules.INVALID_NAME));
        }
        String importFrom = profile.annotations().get(WellKnown.IMPORT_FROM);
        if (importFrom != null) {
            Placement asked = named(profile, importFrom, "metadata.annotations[" + WellKnown.IMPORT_FROM + "]");
            return asked.live() == null && asked.refusal() == null ? missing(profile, importFrom) : asked;
        }
        Settings.Namespaces rules = view.settings().namespaces();
        if (!profile.namespaceSpec().name().isEmpty()) {
            return rules.allowUserDefined()
                    ? named(profile, profile.namespaceSpec().name(), "spec.namespace.name")
                    : Placement.refused("", null, ProfileRules.NAME_NOT_ALLOWED);
        }
        if (namesake.state() == Placement.State.CLAIMABLE) {
            return namesake;
        }
        return (rules.strategy() == Settings.Strategy.PRE_CREATED
                        ? preCreatedForChe(profile)
                        : Optional.<Placement>empty())
                .or(() -> namedOnUser(profile)
                        .map(name -> named(
                                profile,
                                name,
                                "annotation " + WellKnown.USER_NAMESPACE + " of User " + profile.ownerName())))
                .orElseGet(() -> fromTemplate(profile, rules.template(), namesake));
    }

    private Placement fromTemplate(Profile profile, String template, Placement namesake) {
        NamespaceOwnership ownership = ownership(profile);
        for (int taken = 0; ; taken++) {
            String name = NamespaceNames.derive(
                    template,
                    profile.name(),
                    profile.ownerName(),
                    taken,
                    each -> ownership.reserved(each) || each.matches("kube|kubernetes(-.*)?"));
            Placement placement =
                    name.equals(profile.name()) ? namesake : named(profile, name, "the setting namespace.template");
            LiveResource live = placement.live();
            boolean anothers = placement.refusal() != null
                    && live != null
                    && (ownership.holder().apply(live).isPresent() || NamespaceOwnership.isAnotherUsers(profile, live));
            if (!anothers || !NamespaceNames.dependsOnUser(template) || taken == MOST_NAMESAKES) {
                return placement;
            }
        }
    }

    private Optional<Placement> preCreatedForChe(Profile profile) {
        NamespaceOwnership ownership = ownership(profile);
        return view
                .list(Kinds.NAMESPACE, "", NamespaceOwnership.CHE_SELECTOR + ",!" + WellKnown.PROFILE, any -> true)
                .stream()
                .filter(namespace -> NamespaceOwnership.isChesFor(profile, namespace)
                        && !ownership.reserved(namespace.name())
                        && ownership.holder().apply(namespace).isEmpty())
                .map(namespace -> ownership.judge(profile, namespace))
                .min(Comparator.comparing(Placement::state).thenComparing(Placement::name));
    }

    private Optional<String> namedOnUser(Profile profile) {
        Subject owner = profile.spec().owner();
        if (owner == null
                || owner.kind() != SubjectKind.USER
                || !owner.name().matches("(?!\\.{1,2}$|~$)[^/%]+")
                || !view.servesNow(Kinds.OPENSHIFT_USER)) {
            return Optional.empty();
        }
        return view.read(Kinds.OPENSHIFT_USER, "", owner.name())
                .map(user -> user.path("metadata")
                        .path("annotations")
                        .path(WellKnown.USER_NAMESPACE)
                        .asText())
                .filter(name -> !name.isEmpty());
    }

    private Placement named(Profile profile, String name, String source) {
        return Syntax.isDnsLabel(name)
                ? look(profile, name)
                : Placement.refused(
                        "",
                        null,
                        Problem.invalid(
                                FieldPath.of(source),
                                "\"" + name + "\" is not a namespace name: " + Syntax.DNS_LABEL_RULE));
    }

    private Placement look(Profile profile, String name) {
        NamespaceOwnership ownership = ownership(profile);
        Optional<LiveResource> live = view.fresh(Kinds.NAMESPACE, "", name);
        if (live.isPresent()) {
            return ownership.judge(profile, live.get());
        }
        if (ownership.reserved(name)) {
            return NamespaceOwnership.refuseReserved(name);
        }
        Settings.Strategy strategy = ownership.settings().strategy();
        if (strategy == Settings.Strategy.PRE_CREATED) {
            return missing(profile, name);
        }
        // Where the project API is only down, a plain Namespace would bypass the cluster's template.
        boolean request = strategy == Settings.Strategy.PROJECT_REQUEST
                || (strategy == Settings.Strategy.AUTO && view.servesNow(Kinds.PROJECT_REQUEST));
        return new Placement(request ? Placement.State.TO_REQUEST : Placement.State.TO_CREATE, name, null, true, null);
    }

    private static Placement missing(Profile profile, String name) {
        return Placement.refused(
                name,
                null,
                new Problem(
                        Reason.NAMESPACE_MISSING,
                        "Namespace " + name
                                + " does not exist, and the operator is not to make it. An administrator can run: kubectl create namespace "
                                + name + " && " + NamespaceOwnership.consentCommand(profile, name)));
    }

    private NamespaceOwnership ownership(Profile profile) {
        return new NamespaceOwnership(
                view.settings().namespaces(),
                view.operatorNamespace(),
                namespace -> holder(namespace, profile),
                view::operatorUser);
    }

    private Optional<String> holder(LiveResource namespace, Profile asking) {
        return view.profiles()
                .filter(other -> !other.name().equals(asking.name()))
                .filter(other -> NamespaceOwnership.provablyOurs(other, namespace))
                .map(ProfileSummary::name)
                .findFirst();
    }
}
