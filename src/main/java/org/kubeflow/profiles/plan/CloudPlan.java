package org.kubeflow.profiles.plan;

import java.util.ArrayList;
import java.util.Collection;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import org.kubeflow.profiles.api.CloudGrant;
import org.kubeflow.profiles.api.Notice;
import org.kubeflow.profiles.api.Problem;
import org.kubeflow.profiles.api.Profile;
import org.kubeflow.profiles.api.Reason;
import org.kubeflow.profiles.api.WellKnown;
import org.kubeflow.profiles.config.Settings;
import org.kubeflow.profiles.desired.Accounts;
import org.kubeflow.profiles.desired.CloudIdentity;

/**
 * What is asked of the clouds' IAM for one Profile. The clouds are called apart from any reconciliation, and a later
 * plan sees their answers.
 *
 * @param grants every grant that may exist, with its state. The Namespace and the status both record them.
 */
public record CloudPlan(List<CloudGrant> grants, List<Request> requests, List<Problem> problems, List<Notice> notices) {
    public static final CloudPlan NONE = new CloudPlan(List.of(), List.of(), List.of(), List.of());

    /** Bounds the record, when a Profile goes through identities faster than a cloud revokes them. */
    private static final int MOST_GRANTS = 32;

    /** The states of a grant that the identity's policy holds. */
    private static final Set<String> MADE = Set.of(CloudGrant.GRANTED, CloudGrant.OPEN, CloudGrant.DENIED);

    /** @param settled whether it was so when last seen, and only has to be checked */
    public record Request(CloudGrant grant, boolean present, boolean settled) {}

    /**
     * @param failure the cloud's answer, where it did not do as asked; otherwise empty
     * @param state that of a grant which is made
     */
    public record Outcome(String failure, String state) {}

    /** @param mayGrant false for a Profile that is suspended or cannot be provisioned */
    static CloudPlan of(Profile profile, Placement placement, boolean mayGrant, ClusterView view) {
        Set<CloudGrant> recorded = recorded(profile, placement);
        // Somebody else may get a namespace of the name that this Profile has lost.
        Set<CloudGrant> desired = placement.refusal() != null
                ? Set.of()
                : listed(
                        CloudIdentity.of(profile, view.settings(), fault -> {}),
                        profile,
                        placement.name(),
                        view.settings());
        // Kubeflow's controller granted every entry, and recorded none.
        Set<CloudGrant> named = placement.ours()
                ? listed(
                        CloudIdentity.all(profile, view.settings(), fault -> {}),
                        profile,
                        placement.name(),
                        view.settings())
                : Set.of();
        CloudPlan plan = empty();
        recorded.stream()
                .filter(grant -> !desired.contains(grant) && (!named.contains(grant) || wasMadeByUs(grant, profile)))
                .forEach(grant -> plan.revoke(grant, profile, placement.name(), view));
        for (CloudGrant grant : desired) {
            if (mayGrant && (recorded.contains(grant) || plan.grants.size() < MOST_GRANTS)) {
                plan.grant(grant, profile, view);
            } else if (recorded.contains(grant)) {
                plan.grants.add(grant.in(lastState(grant, profile)));
            } else if (mayGrant) {
                plan.problems.add(new Problem(
                        Reason.NOT_ALLOWED,
                        "spec.plugins: " + MOST_GRANTS + " earlier grants are not revoked yet, so " + grant.identity()
                                + " waits"));
            }
        }
        for (CloudGrant grant : named) {
            if (plan.grants.stream().map(CloudGrant::key).noneMatch(grant::equals)
                    && (recorded.contains(grant) || plan.grants.size() < MOST_GRANTS)) {
                plan.grants.add(grant.in(CloudGrant.UNCHECKED));
            }
        }
        return plan.frozen();
    }

    /** Kubeflow's controller recorded nothing, so what the spec names is revoked too. */
    static CloudPlan ofDeletion(
            Profile profile, @Nullable Placement placement, boolean keepsObjects, ClusterView view) {
        Set<CloudGrant> grants = recorded(profile, placement);
        String namespace = placement == null ? profile.status().namespace() : placement.name();
        if (placement != null) {
            grants.addAll(listed(
                    CloudIdentity.all(profile, view.settings(), fault -> {}), profile, namespace, view.settings()));
        }
        CloudPlan plan = empty();
        if (keepsObjects
                || profile.annotations()
                        .getOrDefault(WellKnown.ABANDON_CLOUD_GRANTS, "")
                        .equals("true")) {
            grants.forEach(grant -> plan.grants.add(grant.in(CloudGrant.LEFT)));
        } else {
            grants.forEach(grant -> plan.revoke(grant, profile, namespace, view));
        }
        if (!plan.problems.isEmpty()) {
            plan.problems.add(new Problem(
                    Reason.PROVISIONING,
                    "The deletion waits for that, since a later namespace of this name would inherit the trust. To go on without it, run: kubectl annotate profile "
                            + profile.name() + " " + WellKnown.ABANDON_CLOUD_GRANTS + "=true"));
        }
        return plan.frozen();
    }

    public Stream<CloudGrant> in(String state) {
        return grants.stream().filter(grant -> grant.state().equals(state));
    }

    private void grant(CloudGrant grant, Profile profile, ClusterView view) {
        String last = lastState(grant, profile);
        boolean settled = MADE.contains(last);
        Optional<Outcome> outcome = view.cloudOutcome(grant, true)
                .or(() -> settled ? Optional.of(new Outcome("", last)) : Optional.empty());
        requests.add(new Request(grant, true, settled));
        if (!isDone(outcome, "add " + grant.describe())) {
            grants.add(grant.in(CloudGrant.PENDING));
            return;
        }
        String state = outcome.orElseThrow().state();
        String trusts = grant.identity() + " trusts " + grant.subject();
        grants.add(grant.in(state));
        notices.add(
                switch (state) {
                    case CloudGrant.OPEN ->
                        new Notice(
                                Notice.Topic.CLOUD_ROLE_OPEN,
                                trusts
                                        + ", but also every other service account of the cluster. Remove the statement that has no narrow condition on :sub");
                    case CloudGrant.DENIED ->
                        new Notice(
                                Notice.Topic.CLOUD_ROLE_DENIES,
                                trusts
                                        + ", but a Deny statement in its trust policy overrides that. Remove that statement, or exempt the subject from it");
                    default -> new Notice(Notice.Topic.CLOUD_GRANTED, trusts);
                });
    }

    private void revoke(CloudGrant grant, Profile profile, String namespace, ClusterView view) {
        CloudIdentity identity = CloudIdentity.of(grant);
        if (!identity.isListed(profile, namespace, view.settings())) {
            grants.add(grant.in(CloudGrant.LEFT));
            notices.add(new Notice(
                    Notice.Topic.CLOUD_GRANT_LEFT,
                    "The setting " + identity.provider().setting() + " no longer allows " + grant.identity()
                            + ", so the operator leaves " + grant.describe()
                            + ". Allow it again, or revoke it by hand"));
            return;
        }
        requests.add(new Request(grant, false, false));
        if (!isDone(view.cloudOutcome(grant, false), "revoke " + grant.describe())) {
            grants.add(grant.in(CloudGrant.REVOKING));
        }
    }

    /** Reports what is not. */
    private boolean isDone(Optional<Outcome> outcome, String request) {
        String failure = outcome.map(Outcome::failure).orElse("");
        if (outcome.isPresent() && failure.isEmpty()) {
            return true;
        }
        String message =
                outcome.isEmpty() ? "Waiting for the cloud to " + request : "Could not " + request + ": " + failure;
        problems.add(new Problem(
                outcome.isEmpty() ? Reason.PROVISIONING : Reason.APPLY_FAILED, message, outcome.isPresent(), null));
        notices.add(new Notice(outcome.isEmpty() ? Notice.Topic.CLOUD_PENDING : Notice.Topic.CLOUD_FAILED, message));
        return false;
    }

    private static Set<CloudGrant> listed(
            Collection<CloudIdentity> identities, Profile profile, String namespace, Settings settings) {
        return identities.stream()
                .filter(identity -> !identity.annotateOnly() && identity.isListed(profile, namespace, settings))
                .map(identity -> identity.grantTo(namespace, settings))
                .collect(Collectors.toCollection(LinkedHashSet::new));
    }

    /** A pruned status loses its record, and a deleted namespace its own. A copied record speaks of another namespace. */
    private static Set<CloudGrant> recorded(Profile profile, @Nullable Placement placement) {
        String namespace = placement == null ? profile.status().namespace() : placement.name();
        return Stream.concat(
                        placement == null || placement.refusal() != null
                                ? Stream.empty()
                                : CloudGrant.read(placement.annotation(WellKnown.CLOUD_GRANTS)).stream(),
                        profile.status().cloudGrants().stream().map(CloudGrant::key))
                .filter(grant -> grant.subject().endsWith(":" + namespace + ":" + Accounts.EDITOR)
                        || grant.subject().endsWith("[" + namespace + "/" + Accounts.EDITOR + "]"))
                .collect(Collectors.toCollection(LinkedHashSet::new));
    }

    private static boolean wasMadeByUs(CloudGrant grant, Profile profile) {
        String last = lastState(grant, profile);
        return MADE.contains(last) || last.equals(CloudGrant.REVOKING);
    }

    private static String lastState(CloudGrant grant, Profile profile) {
        return profile.status().cloudGrants().stream()
                .filter(each -> each.key().equals(grant))
                .map(CloudGrant::state)
                .findFirst()
                .orElse(CloudGrant.PENDING);
    }

    private static CloudPlan empty() {
        return new CloudPlan(new ArrayList<>(), new ArrayList<>(), new ArrayList<>(), new ArrayList<>());
    }

    private CloudPlan frozen() {
        return new CloudPlan(List.copyOf(grants), List.copyOf(requests), List.copyOf(problems), List.copyOf(notices));
    }
}
