package org.kubeflow.profiles.controller;

import com.fasterxml.jackson.databind.JsonNode;
import jakarta.inject.Singleton;
import java.time.Clock;
import java.time.Instant;
import java.util.Collection;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.Predicate;
import java.util.stream.Stream;
import org.kubeflow.profiles.api.ApiException;
import org.kubeflow.profiles.api.CloudGrant;
import org.kubeflow.profiles.api.Kinds;
import org.kubeflow.profiles.api.Profile;
import org.kubeflow.profiles.api.ProfileClass;
import org.kubeflow.profiles.api.ProfileClassSpec;
import org.kubeflow.profiles.api.ResourceKind;
import org.kubeflow.profiles.api.WellKnown;
import org.kubeflow.profiles.cache.BudgetLedger;
import org.kubeflow.profiles.cache.Caches;
import org.kubeflow.profiles.cache.ClassCatalog;
import org.kubeflow.profiles.cache.CopySources;
import org.kubeflow.profiles.cache.GroupCatalog;
import org.kubeflow.profiles.cache.ProfileStore;
import org.kubeflow.profiles.cache.ResourceReader;
import org.kubeflow.profiles.cloud.CloudGrants;
import org.kubeflow.profiles.config.ActiveSettings;
import org.kubeflow.profiles.config.Settings;
import org.kubeflow.profiles.desired.DesiredPart;
import org.kubeflow.profiles.desired.Groups;
import org.kubeflow.profiles.desired.ResolvedClass;
import org.kubeflow.profiles.kube.ApiServer;
import org.kubeflow.profiles.kube.Discovery;
import org.kubeflow.profiles.kube.OperatorIdentity;
import org.kubeflow.profiles.plan.Charge;
import org.kubeflow.profiles.plan.CloudPlan;
import org.kubeflow.profiles.plan.ClusterView;
import org.kubeflow.profiles.plan.LiveResource;
import org.kubeflow.profiles.plan.ProfileSummary;
import org.kubeflow.profiles.scc.SccProvisioner;

/** The planner's views of the real cluster. */
@Singleton
public record ClusterViews(
        ActiveSettings settings,
        ApiServer server,
        OperatorIdentity operator,
        Discovery discovery,
        ResourceReader reader,
        Caches caches,
        ProfileStore profiles,
        ClassCatalog catalog,
        GroupCatalog groups,
        BudgetLedger budgets,
        CloudGrants clouds,
        CopySources copySources,
        SccProvisioner sccs,
        Watches watches,
        Clock clock) {

    /** Reads the objects from the server: for commands, and for planning again when a cache has proved to be behind. */
    public ClusterView live() {
        return new Live();
    }

    /** Reads from the caches where they run, so that a converged Profile costs no request. */
    public ClusterView cached() {
        return new Cached();
    }

    /** The cached view, in which every list of a namespace's objects fails at once. The planner then reads the owner's by name. */
    ClusterView withoutLists() {
        return new Cached() {
            @Override
            public List<LiveResource> list(
                    ResourceKind kind, String namespace, String labelSelector, Predicate<LiveResource> keep) {
                throw new ApiException("list " + kind.plural(), ApiException.NO_ANSWER, "it is left for later");
            }

            @Override
            public List<LiveResource> listMetadata(
                    ResourceKind kind, String namespace, String labelSelector, Predicate<LiveResource> keep) {
                return list(kind, namespace, labelSelector, keep);
            }
        };
    }

    /** The live view, as it would be once these namespaces consent, each to the Profile of that name or UID. */
    public ClusterView withConsents(Map<String, String> consents) {
        return new Live() {
            @Override
            public Optional<JsonNode> read(ResourceKind kind, String namespace, String name) {
                Optional<JsonNode> found = super.read(kind, namespace, name);
                found.filter(object -> kind.is(Kinds.NAMESPACE) && consents.containsKey(name))
                        .ifPresent(object ->
                                object.withObject("/metadata/annotations").put(WellKnown.IMPORT, consents.get(name)));
                return found;
            }
        };
    }

    private class Live implements ClusterView {
        @Override
        public Settings settings() {
            return settings.get();
        }

        @Override
        public Map<String, String> fileLabels() {
            return settings.labelsFile().labels();
        }

        @Override
        public String operatorNamespace() {
            return operator.namespace();
        }

        @Override
        public String operatorUser() {
            return operator.user();
        }

        @Override
        public Optional<ResourceKind> findKind(String apiVersion, String kind) {
            return discovery.find(apiVersion, kind);
        }

        @Override
        public Optional<ResourceKind> findKindInAnyVersion(String apiVersion, String kind) {
            return discovery.findInAnyVersion(apiVersion, kind);
        }

        @Override
        public boolean servesNow(ResourceKind kind) {
            return discovery.servesNow(kind);
        }

        @Override
        public Stream<ProfileSummary> profiles() {
            return profiles.summaries();
        }

        @Override
        public Collection<ProfileClass> classes() {
            return catalog.isLoaded() || !discovery.serves(Kinds.PROFILE_CLASS)
                    ? catalog.all()
                    : server.list(Kinds.PROFILE_CLASS, "", "").stream()
                            .map(ProfileClass::read)
                            .toList();
        }

        @Override
        public Groups groups() {
            return groups.groups();
        }

        @Override
        public Groups groupsInPart() {
            return groups.partly();
        }

        @Override
        public Instant now() {
            return clock.instant();
        }

        @Override
        public Collection<Charge> charges() {
            return budgets.charges();
        }

        @Override
        public Stream<Profile> waitingForBudget() {
            return profiles()
                    .filter(ProfileSummary::overBudget)
                    .flatMap(waiting -> profiles.latest(waiting.name()).stream());
        }

        @Override
        public Optional<CloudPlan.Outcome> cloudOutcome(CloudGrant grant, boolean present) {
            return clouds.outcome(grant, present);
        }

        @Override
        public List<LiveResource> listMetadata(
                ResourceKind kind, String namespace, String labelSelector, Predicate<LiveResource> keep) {
            return reader.listMetadata(kind, namespace, labelSelector, keep);
        }

        @Override
        public Optional<JsonNode> copySource(ProfileClassSpec.Copy copy) {
            return server.get(ResolvedClass.kindOf(copy), operator.namespace(), copy.name());
        }

        @Override
        public DesiredPart sccGrants() {
            return sccs.grants();
        }

        @Override
        public List<LiveResource> sharedObjectsGrantedBy(Collection<String> bindings) {
            return sccs.grantedBy(bindings);
        }

        @Override
        public Optional<JsonNode> read(ResourceKind kind, String namespace, String name) {
            return server.get(kind, namespace, name);
        }

        @Override
        public List<LiveResource> list(
                ResourceKind kind, String namespace, String labelSelector, Predicate<LiveResource> keep) {
            return reader.list(kind, namespace, labelSelector, keep);
        }

        @Override
        public List<LiveResource> namespacesLabelled(String profile) {
            return reader.namespacesLabelled(profile);
        }

        @Override
        public boolean sawPlainDeletion(Profile profile) {
            return profiles.sawPlainDeletion(profile.uid());
        }

        @Override
        public boolean wasOurs(String uid, String profileUid) {
            return caches.wasOurs(uid, profileUid);
        }
    }

    private class Cached extends Live {
        @Override
        public Optional<List<LiveResource>> cached(ResourceKind kind, String namespaceOrName) {
            return reader.cached(kind, namespaceOrName);
        }

        @Override
        public Optional<JsonNode> copySource(ProfileClassSpec.Copy copy) {
            ResourceKind kind = ResolvedClass.kindOf(copy);
            if (!copySources.isWatched(copy) && !watches.mayWatch(kind)) {
                throw new ApiException(
                        "watch " + kind.plural(), 403, "the permission is missing", ApiException.Cause.NO_PERMISSION);
            }
            return copySources.read(copy);
        }
    }
}
