package org.kubeflow.profiles.kfam;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import jakarta.inject.Singleton;
import java.nio.charset.StandardCharsets;
import java.util.ArrayList;
import java.util.List;
import java.util.function.BiFunction;
import java.util.stream.Stream;
import org.kubeflow.profiles.api.ApiException;
import org.kubeflow.profiles.api.Contributor;
import org.kubeflow.profiles.api.DashboardContributor;
import org.kubeflow.profiles.api.Json;
import org.kubeflow.profiles.api.Kinds;
import org.kubeflow.profiles.api.WellKnown;
import org.kubeflow.profiles.apply.Batch;
import org.kubeflow.profiles.apply.ResourceWriter;
import org.kubeflow.profiles.controller.ClusterViews;
import org.kubeflow.profiles.desired.Member;
import org.kubeflow.profiles.desired.Members;
import org.kubeflow.profiles.kube.ApiServer;
import org.kubeflow.profiles.plan.ClusterView;
import org.kubeflow.profiles.plan.LiveResource;

/** Adds and removes the dashboard's contributors, in the Namespace's record. The leader makes their bindings from it. */
@Singleton
record Contributors(Authority authority, ClusterViews views, ApiServer server, ResourceWriter writer) {
    private static final int ATTEMPTS = 30;
    private static final int MOST_BYTES = 128 * 1024;

    /** Adding somebody twice changes nothing. */
    void add(Binding binding, String caller) {
        DashboardContributor added = contributorIn(binding);
        edit(binding.namespace(), caller, (holding, recorded) -> {
            List<Member> named = holding.membership().members().stream()
                    .filter(member ->
                            member.isUser(binding.name()) && member.group().isEmpty())
                    .toList();
            if (authority.isBlocked(binding.name())) {
                throw new Refusal(binding.name() + " is blocked by an administrator, and cannot be added.");
            }
            if (named.stream().anyMatch(member -> member.role() == added.role() && member.active())) {
                return recorded;
            }
            // Either would outlast the entry in the spec that an administrator removes later.
            if (named.stream().anyMatch(member -> member.source() == Member.Source.OWNER)) {
                throw new Refusal(binding.name() + " owns this namespace already.");
            }
            if (binding.name().equals(caller)
                    && !authority.isClusterAdmin(caller)
                    && holding.membership()
                            .active()
                            .noneMatch(member -> member.isUser(caller)
                                    && member.source() == Member.Source.DASHBOARD
                                    && member.role() == Contributor.Role.ADMIN)) {
                throw new Refusal("You cannot add yourself; ask the owner to.");
            }
            List<DashboardContributor> more = Stream.concat(recorded.stream(), Stream.of(added))
                    .distinct()
                    .toList();
            if (more.size() + holding.profile().spec().contributors().size() > DashboardContributor.MOST
                    || DashboardContributor.write(more).getBytes(StandardCharsets.UTF_8).length > MOST_BYTES) {
                throw new Refusal("This namespace has as many contributors as it can, " + DashboardContributor.MOST
                        + " at most; remove one, or use a group.");
            }
            return more;
        });
    }

    /** Removing somebody twice changes nothing. */
    void remove(Binding binding, String caller) {
        DashboardContributor removed = contributorIn(binding);
        // First, so that the operator does not adopt what is about to go.
        boolean hadOthers = removeOthersObjects(
                binding,
                authority
                        .toManage(binding.namespace(), caller, views.live())
                        .profile()
                        .name());
        Holding holding = edit(
                binding.namespace(),
                caller,
                (found, recorded) ->
                        recorded.stream().filter(each -> !each.equals(removed)).toList());
        boolean hadRole = hadOthers || recordedIn(holding).contains(removed);
        holding.membership()
                .active()
                .filter(member -> member.isUser(binding.name())
                        && member.source() != Member.Source.DASHBOARD
                        && (member.role() == removed.role() || !hadRole))
                .findFirst()
                .ifPresent(member -> {
                    throw new Refusal(whereToRemove(member, holding.profile().name()));
                });
    }

    private static String whereToRemove(Member member, String profile) {
        String user = member.subject().name();
        if (!member.group().isEmpty()) {
            return user + " has access as a member of the group " + member.group()
                    + "; ask an administrator to remove them from that group.";
        }
        return member.source() == Member.Source.OWNER
                ? user + " owns this namespace; ask an administrator to change spec.owner of Profile " + profile + "."
                : user + " is listed in spec.contributors of Profile " + profile
                        + "; remove them there, or in Git if the Profile comes from it.";
    }

    /** What Kubeflow's kfam made, of which either half may be missing. Says whether there was a binding. */
    private boolean removeOthersObjects(Binding binding, String profile) {
        ClusterView view = views.live();
        List<LiveResource> found = new ArrayList<>();
        server.forEach(Kinds.ROLE_BINDING, binding.namespace(), "", object -> {
            if (!Binding.profileOf(object).equals(profile)
                    && Binding.of(object, view.settings().roles())
                            .filter(binding::equals)
                            .isPresent()
                    && !Members.isOwnerBinding(
                            Kinds.ROLE_BINDING, object.at("/metadata/name").asText())) {
                found.add(LiveResource.of(Kinds.ROLE_BINDING, object));
            }
        });
        boolean any = !found.isEmpty();
        view.authorizationPolicy()
                .ifPresent(kind -> server.forEachMetadata(kind, binding.namespace(), "", object -> {
                    JsonNode annotations = object.at("/metadata/annotations");
                    if (!Binding.profileOf(object).equals(profile)
                            && annotations.path("user").asText().equals(binding.name())
                            && annotations.path("role").asText().equals(binding.role())
                            && !Members.isOwnerPolicy(
                                    kind, object.at("/metadata/name").asText())) {
                        found.add(LiveResource.of(kind, object));
                    }
                }));
        Batch.tryEach(found, writer::delete);
        return any;
    }

    /** Gives the namespace as it was. The version in the patch keeps one replica from undoing another's write. */
    private Holding edit(
            String namespace,
            String caller,
            BiFunction<Holding, List<DashboardContributor>, List<DashboardContributor>> change) {
        for (int attempt = 1; ; attempt++) {
            Holding holding = authority.toManage(namespace, caller, views.live());
            List<DashboardContributor> changed = change.apply(holding, recordedIn(holding));
            ObjectNode patch = Json.object();
            patch.putObject("metadata")
                    .put("resourceVersion", holding.namespace().version())
                    .putObject("annotations")
                    .put(WellKnown.CONTRIBUTORS, changed.isEmpty() ? null : DashboardContributor.write(changed));
            try {
                if (!changed.equals(recordedIn(holding))) {
                    server.patch(Kinds.NAMESPACE, "", namespace, patch);
                }
                return holding;
            } catch (ApiException e) {
                if (!e.conflict() || attempt == ATTEMPTS) {
                    throw e;
                }
            }
        }
    }

    private static List<DashboardContributor> recordedIn(Holding holding) {
        return DashboardContributor.read(holding.namespace().annotation(WellKnown.CONTRIBUTORS));
    }

    private static DashboardContributor contributorIn(Binding binding) {
        return new DashboardContributor(
                binding.name(), Contributor.Role.named(binding.role()).orElseThrow());
    }
}
