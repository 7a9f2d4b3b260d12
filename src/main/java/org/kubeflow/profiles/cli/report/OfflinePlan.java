package org.kubeflow.profiles.cli.report;

import com.fasterxml.jackson.databind.node.ObjectNode;
import com.fasterxml.jackson.databind.node.TextNode;
import java.time.Instant;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Objects;
import java.util.Set;
import java.util.stream.Stream;
import org.kubeflow.profiles.api.FieldPath;
import org.kubeflow.profiles.api.Json;
import org.kubeflow.profiles.api.Kinds;
import org.kubeflow.profiles.api.Notice;
import org.kubeflow.profiles.api.Problem;
import org.kubeflow.profiles.api.Profile;
import org.kubeflow.profiles.api.ProfileClass;
import org.kubeflow.profiles.api.ProfileClassSpec;
import org.kubeflow.profiles.api.Reason;
import org.kubeflow.profiles.api.ResourceKind;
import org.kubeflow.profiles.api.WellKnown;
import org.kubeflow.profiles.cli.manifest.Manifest;
import org.kubeflow.profiles.cli.manifest.Proposal;
import org.kubeflow.profiles.cli.manifest.SchemaCheck;
import org.kubeflow.profiles.config.LabelsFile;
import org.kubeflow.profiles.config.Settings;
import org.kubeflow.profiles.namespace.Inventory;
import org.kubeflow.profiles.namespace.NamespaceRecord;
import org.kubeflow.profiles.namespace.NamespaceState;
import org.kubeflow.profiles.plan.Action;
import org.kubeflow.profiles.plan.ProfilePlan;
import org.kubeflow.profiles.plan.ProfilePlanner;
import org.kubeflow.profiles.plan.SnapshotView;
import org.kubeflow.profiles.plan.diff.DesiredResource;
import org.kubeflow.profiles.plan.diff.Difference;

/** The objects that Profiles would get on a cluster that holds nothing but the files. */
public final class OfflinePlan {
    private final Proposal proposal;
    private final SnapshotView cluster;
    private final ProfilePlanner planner;
    private final Set<String> shared = new HashSet<>();
    private final Set<String> problems = new LinkedHashSet<>();

    public OfflinePlan(
            Proposal proposal, Settings settings, String operatorNamespace, boolean istio, boolean sccs, Instant now) {
        this.proposal = proposal;
        List<ResourceKind> absent = new ArrayList<>(List.of(Kinds.PROJECT_REQUEST, Kinds.OPENSHIFT_USER));
        if (!sccs) {
            absent.add(Kinds.SCC);
        }
        if (!istio) {
            absent.add(Kinds.AUTHORIZATION_POLICY);
        }
        cluster = new SnapshotView(settings, new LabelsFile(settings).labels(), operatorNamespace, absent, now);
        planner = new ProfilePlanner(cluster);
        proposal.all(Kinds.PROFILE_CLASS).forEach(manifest -> cluster.put(manifest.object()));
        cluster.classes().forEach(each -> each.spec().copies().forEach(this::addSource));
        proposal.all(Kinds.PROFILE_GROUP).forEach(manifest -> cluster.put(manifest.object()));
        cluster.classes().forEach(this::check);
        proposal.all(Kinds.PROFILE_CLASS)
                .forEach(manifest -> SchemaCheck.of(manifest).forEach(problem -> report("", problem)));
    }

    /** Plans each Profile as the stream reaches it, so call this once, and {@link #problems} afterwards. */
    public Stream<ObjectNode> objects() {
        return proposal.all(Kinds.PROFILE).flatMap(manifest -> add(manifest).stream());
    }

    public Set<String> problems() {
        return problems;
    }

    private void check(ProfileClass profileClass) {
        ProfilePlan sample = planner.planSample(profileClass);
        sample.problems().forEach(problem -> report("", problem));
        sample.provision()
                .orElseThrow()
                .desired()
                .objects()
                .forEach(object ->
                        ServerCheck.byRules(object, profileClass.name()).forEach(problem -> report("", problem)));
    }

    /** A source that is not in the files stands in as an empty one. */
    private void addSource(ProfileClassSpec.Copy copy) {
        ResourceKind kind = copy.resourceKind();
        ObjectNode source = Json.object();
        proposal.all(kind)
                .filter(manifest -> manifest.name().equals(copy.name()))
                .forEach(manifest -> source.setAll((ObjectNode) manifest.object()));
        cluster.put(source.setAll(kind.newObject(cluster.operatorNamespace(), copy.name())));
    }

    private List<ObjectNode> add(Manifest manifest) {
        ObjectNode object = manifest.object().deepCopy();
        boolean hasUid = object.path("metadata").hasNonNull("uid");
        object.withObjectProperty("metadata").remove("deletionTimestamp");
        object.withObjectProperty("metadata").putIfAbsent("uid", TextNode.valueOf("UID-OF-" + manifest.name()));
        // What a suspension holds back is what the Profile would get.
        object.withObjectProperty("spec").remove("suspend");
        Profile profile = Profile.read(object);

        ProfilePlan plan = planWithConsent(profile);
        ProfilePlan.Provision goal = plan.provision().orElseThrow();
        Stream.of(
                        plan.problems().stream().filter(problem -> !ProfilePreview.isAsAsked(problem)),
                        SchemaCheck.beyond(plan.problems(), SchemaCheck.of(manifest)).stream(),
                        goal.desired().objects().stream().flatMap(each -> ServerCheck.byRules(each, "").stream()))
                .flatMap(some -> some)
                .forEach(problem -> report(profile.name(), problem));
        if (plan.actions().isEmpty()) {
            return List.of();
        }
        goal.notices().stream()
                .filter(notice -> notice.topic() != Notice.Topic.ISTIO_ABSENT)
                .forEach(notice -> Output.remark("Profile " + profile.name() + ": " + notice.message()));
        Inventory inventory = plan.actions().stream()
                .flatMap(action ->
                        action instanceof Action.RecordInventory done ? Stream.of(done.after()) : Stream.empty())
                .findFirst()
                .orElse(goal.namespace().inventory());
        // With no cluster, every namespace is missing, none was deleted, and none has pods to stop.
        DesiredResource namespace = goal.namespace()
                .with(goal.namespace()
                        .record()
                        .withInventory(inventory)
                        .withRecreatedAt(null)
                        .withPods(NamespaceRecord.Pods.LEFT_RUNNING))
                .resource();

        // Later Profiles find the namespace taken.
        cluster.put(namespace.object());
        cluster.put(object);
        return Stream.concat(Stream.of(namespace), plan.actions().stream().flatMap(action -> action.writes().stream()))
                .filter(each -> each.kind().namespaced() || shared.add(each.id()))
                .map(each -> shown(each, hasUid))
                .toList();
    }

    /** A namespace that is to be imported, or that an administrator makes, is taken to be there with its consent. */
    private ProfilePlan planWithConsent(Profile profile) {
        ProfilePlan plan = planner.plan(profile);
        NamespaceState state = plan.provision().orElseThrow().state();
        Problem refusal = state.refusal();
        if (state.live() != null
                || (refusal == null ? state.created() : refusal.reason() != Reason.NAMESPACE_MISSING)) {
            return plan;
        }
        ObjectNode namespace = Kinds.NAMESPACE.newObject("", state.name());
        namespace
                .withObjectProperty("metadata")
                .put("uid", "UID-OF-NAMESPACE")
                .putObject("annotations")
                .put(WellKnown.IMPORT, profile.uid());
        cluster.put(namespace);
        return planner.plan(profile);
    }

    private static ObjectNode shown(DesiredResource resource, boolean withUid) {
        ObjectNode object = Secrets.masked(resource.kind(), Difference.forCreation(resource));
        if (!withUid) {
            object.withObjectProperty("metadata").remove("ownerReferences");
            if (object.at("/metadata/annotations") instanceof ObjectNode annotations) {
                annotations.remove(WellKnown.PROFILE_UID);
            }
        }
        return object;
    }

    /** A problem with no field is one of the namespace, which the Profile's name decides. */
    private void report(String profile, Problem problem) {
        var located = new Problem(
                problem.reason(),
                problem.detail(),
                problem.stalled(),
                Objects.requireNonNullElse(problem.field(), FieldPath.of("metadata.name")));
        problems.add(proposal.locate(profile, located) + " (" + problem.reason().text() + ")");
    }
}
