package org.kubeflow.profiles.cli;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ArrayNode;
import com.fasterxml.jackson.databind.node.MissingNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.kubeflow.profiles.api.DeletionPolicy;
import org.kubeflow.profiles.api.Json;
import org.kubeflow.profiles.api.Kinds;
import org.kubeflow.profiles.api.Notice;
import org.kubeflow.profiles.api.Problem;
import org.kubeflow.profiles.api.Reason;
import org.kubeflow.profiles.api.ResourceKind;
import org.kubeflow.profiles.apply.Difference;
import org.kubeflow.profiles.apply.Observed;
import org.kubeflow.profiles.apply.Plan;
import org.kubeflow.profiles.apply.Revocation;
import org.kubeflow.profiles.controller.Assessment;
import org.kubeflow.profiles.desired.Wanted;
import org.kubeflow.profiles.namespaces.WantedNamespace;
import org.kubeflow.profiles.platform.ApiServer;
import org.kubeflow.profiles.preflight.Gap;

/** What the operator would do for one Profile: its writes, who gains and loses access, and what stands in the way. */
final class ProfilePreview {
    private final ApiServer server;
    private final Assessment assessment;
    private final ArrayNode changes = Json.array();
    private final List<Problem> problems = new ArrayList<>();
    private final List<String> notes = new ArrayList<>();

    /** By name, the RoleBindings that would differ; a missing node for one that would go. */
    private final Map<String, JsonNode> bindingsAfter = new LinkedHashMap<>();

    ProfilePreview(ApiServer server, Assessment assessment) {
        this.server = server;
        this.assessment = assessment;
        if (!assessment.classChoice().gaps().isEmpty()) {
            throw new CannotRun("To plan the copies of a class, you need these rights: "
                    + Gap.describe(assessment.classChoice().gaps()));
        }
        if (!assessment.unread().isEmpty()) {
            throw new CannotRun("To see what exists, you need these permissions: " + Gap.describe(assessment.unread()));
        }
        problems.addAll(assessment.problems());
        boolean suspended = assessment.profile().spec().suspend();
        if (problems.isEmpty() && !suspended) {
            previewNamespace();
            assessment.plan().writes().forEach(write -> previewWrite(write.wanted()));
            assessment.plan().unwanted().forEach(this::previewRemoval);
        } else if (assessment.placement().ours()) {
            assessment.revocations().forEach(this::previewRevocation);
        }
        if (suspended && !assessment.nothingToWrite()) {
            notes.add("spec.suspend holds back every change but the loss of access");
        }
        problems.addAll(assessment.desired().complaints());
        assessment.notices().stream()
                .filter(notice -> notice.topic() != Notice.Topic.ISTIO_ABSENT)
                .forEach(notice -> notes.add(notice.message()));
        DeletionPolicy policy = assessment.namespace().retention().policy();
        if (problems.isEmpty() && policy != assessment.profile().status().deletionPolicy()) {
            notes.add("Deleting the Profile would " + (policy == DeletionPolicy.DELETE ? "delete" : "keep")
                    + " its namespace");
        }
    }

    private void previewNamespace() {
        WantedNamespace namespace = assessment.namespace();
        Observed live = assessment.placement().live();
        if (live == null) {
            change("create", Kinds.NAMESPACE, assessment.placement().name());
        } else if (!namespace.isInPlace()) {
            JsonNode object = server.get(Kinds.NAMESPACE, "", live.name()).orElseGet(Json::object);
            change(assessment.placement().ours() ? "update" : "import", Kinds.NAMESPACE, live.name())
                    .set("diff", FieldDiff.of(namespace.wanted(), object, namespace.differenceFrom(live)));
        }
    }

    /** Looks for the object by name, since the assessment may have seen only those with our label. */
    private void previewWrite(Wanted wanted) {
        Optional<JsonNode> object =
                wanted.kind().namespaced() && assessment.placement().live() == null
                        ? Optional.empty()
                        : server.get(wanted.kind(), wanted.namespace(), wanted.name());
        if (object.isEmpty()) {
            change("create", wanted.kind(), wanted.name());
            record(wanted.kind(), wanted.name(), wanted.object());
            return;
        }
        Observed live = Observed.of(wanted.kind(), object.get());
        String taken = wanted.kind().kind() + " " + wanted.name()
                + " exists and was not made by the operator, so it is left as it is";
        if (!Plan.clashes(new Plan.Write(wanted, live), assessment.tenancy())) {
            change("update", wanted.kind(), wanted.name())
                    .set("diff", FieldDiff.of(wanted, object.get(), Difference.between(wanted, live)));
            record(wanted.kind(), wanted.name(), wanted.object());
        } else if (wanted.clash() == Wanted.Clash.RENAME) {
            previewWrite(wanted.renamed());
        } else if (wanted.once()) {
            notes.add(taken);
        } else {
            problems.add(new Problem(Reason.APPLY_FAILED, taken));
        }
    }

    private void previewRemoval(Observed live) {
        change(live.kept() ? "release" : "delete", live.kind(), live.name());
        record(live.kind(), live.name(), MissingNode.getInstance());
    }

    /** A Profile that cannot be provisioned gains nothing, and still loses the access that it no longer gives. */
    private void previewRevocation(Revocation revocation) {
        Observed live = revocation.live();
        if (revocation instanceof Revocation.Narrowing narrowing) {
            whole(live).ifPresent(object -> previewNarrowing(narrowing, object));
        } else if (revocation instanceof Revocation.IdentityLoss loss) {
            whole(live)
                    .ifPresent(object -> change("update", live.kind(), live.name())
                            .set("diff", FieldDiff.of(loss.wanted(), object, loss.differenceFrom(live))));
        } else {
            previewRemoval(live);
        }
    }

    private void previewNarrowing(Revocation.Narrowing narrowing, JsonNode object) {
        Observed live = narrowing.live();
        narrowing.narrow(object).ifPresent(narrowed -> {
            if (narrowing.isWorthKeeping(narrowed)) {
                change("update", live.kind(), live.name())
                        .set("diff", FieldDiff.ofBodies(live.kind(), object, narrowed));
                record(live.kind(), live.name(), narrowed);
            } else {
                previewRemoval(live);
            }
        });
    }

    private Optional<JsonNode> whole(Observed live) {
        return server.get(live.kind(), live.namespace(), live.name());
    }

    ObjectNode change(String action, ResourceKind kind, String name) {
        return changes.addObject()
                .put("action", action)
                .put("kind", kind.kind())
                .put("name", name);
    }

    private void record(ResourceKind kind, String name, JsonNode after) {
        if (kind.is(Kinds.ROLE_BINDING)) {
            bindingsAfter.put(name, after);
        }
    }

    Assessment assessment() {
        return assessment;
    }

    List<Problem> problems() {
        return problems;
    }

    Stream<String> removedBindings() {
        return bindingsAfter.entrySet().stream()
                .filter(entry -> entry.getValue().isMissingNode())
                .map(Map.Entry::getKey);
    }

    ObjectNode toJson(Proposal proposal) {
        String name = assessment.profile().name();
        ObjectNode json = Json.object()
                .put("name", name)
                .put("namespace", assessment.placement().name());
        json.set("changes", changes);
        addAccess(json);
        ArrayNode found = json.putArray("problems");
        problems.forEach(problem -> found.addObject()
                .put("reason", problem.reason().text())
                .put("message", proposal.locate(name, problem)));
        return json.set("notes", Json.array(notes));
    }

    /** Over all the namespace's bindings, so that a role which another binding also gives is no gain and no loss. */
    private void addAccess(ObjectNode json) {
        Map<String, JsonNode> bindings = new LinkedHashMap<>();
        if (!bindingsAfter.isEmpty() && assessment.placement().live() != null) {
            server.forEach(
                    Kinds.ROLE_BINDING,
                    assessment.placement().name(),
                    "",
                    binding -> bindings.put(binding.at("/metadata/name").asText(), binding));
        }
        Set<Holding> before = holdings(bindings);
        bindings.putAll(bindingsAfter);
        Set<Holding> after = holdings(bindings);
        json.putArray("gains")
                .addAll(after.stream()
                        .filter(each -> !before.contains(each))
                        .map(Holding::toJson)
                        .toList());
        json.putArray("loses")
                .addAll(before.stream()
                        .filter(each -> !after.contains(each))
                        .map(Holding::toJson)
                        .toList());
    }

    private static Set<Holding> holdings(Map<String, JsonNode> bindings) {
        return bindings.values().stream()
                .flatMap(binding -> Holding.in(binding).stream())
                .collect(Collectors.toCollection(LinkedHashSet::new));
    }
}
