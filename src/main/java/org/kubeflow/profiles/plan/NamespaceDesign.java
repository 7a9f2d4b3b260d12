package org.kubeflow.profiles.plan;

import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.TreeSet;
import org.kubeflow.profiles.api.DashboardContributor;
import org.kubeflow.profiles.api.Json;
import org.kubeflow.profiles.api.Notice;
import org.kubeflow.profiles.api.Profile;
import org.kubeflow.profiles.api.ProfileClass;
import org.kubeflow.profiles.api.ResourceKind;
import org.kubeflow.profiles.api.WellKnown;
import org.kubeflow.profiles.config.Settings;
import org.kubeflow.profiles.desired.DesiredState;
import org.kubeflow.profiles.desired.Inputs;
import org.kubeflow.profiles.desired.Members;

/**
 * Everything that a Profile should have in the namespace that it was placed in, before any object is compared.
 *
 * @param blocked whether something keeps the Profile from getting a namespace, if it has none yet
 */
record NamespaceDesign(
        DesiredNamespace namespace,
        ClassChoice choice,
        BudgetVerdict budget,
        FormerTerms terms,
        List<DashboardContributor> contributors,
        boolean blocked,
        boolean policiesKnown) {

    static NamespaceDesign of(Profile stored, Placement placement, ClusterView view, Reads reads) {
        FormerTerms terms = FormerTerms.of(stored, placement);
        Profile profile = terms.applyTo(stored);
        return of(
                profile,
                placement,
                ClassChoice.of(profile, NamespaceInventory.of(placement).defaultClass(), view),
                terms,
                view,
                reads);
    }

    static NamespaceDesign of(
            Profile profile,
            Placement placement,
            ClassChoice choice,
            FormerTerms terms,
            ClusterView view,
            Reads reads) {
        Settings settings = view.settings();
        Inputs.NamespaceState state = stateOf(profile, placement, view, reads);
        // So far the only read was for the owner's policy. Without its answer, no policy is known to be undesired.
        boolean policiesKnown = reads.failures().isEmpty();
        var inputs = new Inputs(
                profile,
                placement.name(),
                settings,
                view.fileLabels(),
                choice.resolved(),
                choice.known(),
                view.authorizationPolicy().orElse(null),
                view.sccGrants(),
                state,
                reads.attempt(view::groups).orElseGet(view::groupsInPart),
                view.now());
        DesiredState asked = DesiredState.of(inputs);
        Optional<Set<String>> toKeep = placement.state() == Placement.State.CLAIMABLE && !placement.created()
                ? reads.attempt(() -> ImportSurvey.toKeep(profile, placement, asked, view))
                : Optional.of(Set.of());
        Set<String> kept = new TreeSet<>(state.keptAtImport());
        toKeep.ifPresent(kept::addAll);
        BudgetVerdict budget = profile.deleting()
                ? new BudgetVerdict(null, null, null, "")
                : BudgetVerdict.of(profile, placement, choice, asked, view, reads);
        Inputs.NamespaceState adjusted = state.keeping(kept);
        if (budget.problem() != null) {
            adjusted = adjusted.holding(
                    budget.grant() == null ? Json.object() : budget.grant().quota());
        }
        DesiredState desired = adjusted.equals(state) ? asked : DesiredState.of(inputs.with(adjusted));

        NamespaceInventory inventory = NamespaceInventory.of(placement);
        ProfileClass profileClass = choice.source();
        String chosenByDefault =
                profileClass != null && profile.spec().className().isEmpty() ? profileClass.name() : "";
        var namespace = new DesiredNamespace(
                        profile,
                        placement,
                        desired,
                        Retention.of(profile, placement, profileClass, settings),
                        choice.known() || profile.spec().deletionPolicy() != null,
                        settings.namespaces().ownerReference() && !settings.delaysDeletion(),
                        inventory.during(desired, choice.known() ? chosenByDefault : inventory.defaultClass()),
                        Map.of())
                .committedTo(
                        WellKnown.GRANTED,
                        budget.grant() == null ? "" : budget.grant().write())
                .committedTo(WellKnown.FORMER_TERMS, terms.write())
                .committedTo(
                        WellKnown.CONTRIBUTORS,
                        placement.live() == null
                                        && !state.dashboardContributors().isEmpty()
                                ? DashboardContributor.write(state.dashboardContributors())
                                : "")
                .committedTo(WellKnown.KEPT_AT_IMPORT, String.join(",", kept));
        // A namespace that comes back is charged already, and keeps its last grant like any other.
        boolean overBudget = budget.problem() != null
                && budget.grant() == null
                && (placement.live() == null
                        || PendingDeletion.on(placement.live()).isEmpty());
        return new NamespaceDesign(
                namespace,
                choice,
                budget,
                terms,
                state.dashboardContributors(),
                desired.blocksNewNamespace() || !choice.known() || overBudget || toKeep.isEmpty(),
                policiesKnown);
    }

    private static Inputs.NamespaceState stateOf(Profile profile, Placement placement, ClusterView view, Reads reads) {
        return new Inputs.NamespaceState(
                placement.live() == null ? Map.of() : placement.live().labels(),
                placement.createdByOperator(profile),
                view.settings().sparesImportsIstioPolicies()
                        && !placement.created()
                        && placement.refusal() == null
                        && !hasOwnerPolicy(profile, placement, view, reads),

                // A namespace that is made again has lost its record.
                placement.live() == null
                        ? profile.status().dashboardContributors()
                        : DashboardContributor.read(DesiredNamespace.contributorsOf(placement)),
                ImportSurvey.labelsFromBefore(profile, placement),
                WellKnown.split(placement.annotation(WellKnown.KEPT_AT_IMPORT)),
                null);
    }

    /** A cache miss is confirmed with the server, until the status has reported it. */
    private static boolean hasOwnerPolicy(Profile profile, Placement placement, ClusterView view, Reads reads) {
        Notice.Topic topic = Notice.Topic.ISTIO_IMPORTED;
        boolean reported = profile.ready()
                && profile.status()
                        .condition(topic.conditionType())
                        .filter(condition -> condition.reason().equals(topic.reason()))
                        .isPresent();
        ResourceKind kind = view.authorizationPolicy().orElse(null);
        if (kind == null || placement.live() == null) {
            return false;
        }
        return view.cached(kind, placement.name()).orElse(List.of()).stream()
                        .anyMatch(policy -> Members.isOwnerPolicy(kind, policy.name()))
                || (!reported
                        && reads.find(() -> view.read(kind, placement.name(), Members.OWNER_POLICY))
                                .isPresent());
    }
}
