package org.kubeflow.profiles.desired;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import java.nio.charset.StandardCharsets;
import java.util.Base64;
import java.util.List;
import java.util.Objects;
import java.util.Set;
import java.util.stream.Stream;
import org.kubeflow.profiles.api.Json;
import org.kubeflow.profiles.api.Kinds;
import org.kubeflow.profiles.api.Marks;
import org.kubeflow.profiles.api.Problem;
import org.kubeflow.profiles.api.ProfileClassSpec;
import org.kubeflow.profiles.api.ResourceKind;

/** A class's {@code resources} and {@code copies}. */
final class ClassContent {
    /** Reserved even while no Profile asks for them, so that a class which works today keeps working. */
    private static final Set<String> BUILT_IN = Set.of(
            Kinds.RESOURCE_QUOTA.id() + "/" + Limits.QUOTA,
            Kinds.RESOURCE_QUOTA.id() + "/" + Limits.CEILING,
            Kinds.LIMIT_RANGE.id() + "/" + Limits.LIMIT_RANGE,
            Kinds.NETWORK_POLICY.id() + "/" + NetworkIsolation.POLICY,
            Kinds.AUTHORIZATION_POLICY.id() + "/" + Members.OWNER_POLICY);

    /** Holds a whole earlier form of the object, which for a Secret includes its values. */
    private static final String LAST_APPLIED = "kubectl.kubernetes.io/last-applied-configuration";

    private final Inputs inputs;
    private final ResolvedClass profileClass;
    private final Draft draft;

    private ClassContent(Inputs inputs, ResolvedClass profileClass, Draft draft) {
        this.inputs = inputs;
        this.profileClass = profileClass;
        this.draft = draft;
    }

    static void add(Inputs inputs, Draft draft) {
        if (inputs.profileClass() == null) {
            return;
        }
        var content = new ClassContent(inputs, inputs.profileClass(), draft);
        ProfileClassSpec spec = inputs.defaults();
        for (int i = 0; i < spec.copies().size(); i++) {
            content.addCopy(spec.copies().get(i), "spec.copies[" + i + "]");
        }
        for (int i = 0; i < spec.resources().size(); i++) {
            content.addResource(spec.resources().get(i), "spec.resources[" + i + "]");
        }
    }

    private void addCopy(ProfileClassSpec.Copy copy, String field) {
        ResourceKind kind = ResolvedClass.kindOf(copy);
        JsonNode source = profileClass.sources().get(copy);
        if (source == null) {
            refuse(field, kind.kind() + " " + copy.name() + " is not in the operator's namespace; create it there");
        } else if (source.path("type").asText().equals("kubernetes.io/service-account-token")) {
            refuse(field, "Secret " + copy.name() + " is a service account's token, which is never copied");
        } else {
            ObjectNode object = draft.newObject(kind, copy.name());
            Stream.of("type", "data", "binaryData")
                    .filter(source::has)
                    .forEach(key -> object.set(key, source.get(key)));
            add(new Wanted(kind, object, Wanted.Clash.REPORT), field);
        }
    }

    private void addResource(ProfileClassSpec.Resource resource, String field) {
        var placeholders = new Placeholders(inputs);
        JsonNode filled = placeholders.fill(Objects.requireNonNullElse(resource.object(), Json.object()));
        String apiVersion = filled.path("apiVersion").asText();
        String kindName = filled.path("kind").asText();
        String name = filled.path("metadata").path("name").asText();
        String namespace = filled.path("metadata").path("namespace").asText(inputs.namespace());
        String entry = field + " (" + kindName + " " + name + ")";
        ResourceKind kind = profileClass.kinds().stream()
                .filter(each ->
                        each.apiVersion().equals(apiVersion) && each.kind().equals(kindName))
                .findFirst()
                .orElse(null);
        if (!placeholders.unknown().isEmpty()) {
            // A Secret's text is not to be quoted, even the part that looks like a placeholder.
            String which = kindName.equals(Kinds.SECRET.kind()) ? "" : " " + String.join(", ", placeholders.unknown());
            refuse(
                    entry,
                    "unknown placeholder" + which
                            + "; use ${profile}, ${namespace} or ${owner}, or write $${ for a literal ${");
        } else if (apiVersion.isEmpty() || kindName.isEmpty() || !name.matches("(?!\\.{1,2}$)[^/%]+")) {
            refuse(entry, "the object needs an apiVersion, a kind and a valid metadata.name");
        } else if (kind == null) {
            refuse(entry, "the cluster does not serve " + kindName + " in " + apiVersion);
        } else if (!kind.namespaced()) {
            refuse(entry, kindName + " is cluster-scoped, and a class holds only namespaced objects");
        } else if (!namespace.equals(inputs.namespace())) {
            refuse(entry, "leave metadata.namespace out: the object goes in each Profile's namespace");
        } else if (kind.is(Kinds.AUTHORIZATION_POLICY)
                && placeholders.usedOwner()
                && inputs.profile().ownerName().contains("*")) {
            refuse(entry, "the owner's name has a *, which Istio would read as a wildcard");
        } else {
            boolean once = resource.policy() == ProfileClassSpec.Policy.CREATE_ONCE;
            var wanted = new Wanted(kind, tidied(kind, name, filled), Wanted.Clash.REPORT, "", once);
            if (placeholders.usedOwner() && Kinds.grantsAccess(kind)) {
                wanted.metadata()
                        .withObjectProperty("annotations")
                        .put(Marks.RENDERED_FOR, inputs.profile().ownerName());
            }
            add(once || kind.is(Kinds.CLAIM) ? wanted.asKept() : wanted, entry);
        }
    }

    /** Drops what an object pasted from kubectl's output carries, and spells a Secret as the server will. */
    private ObjectNode tidied(ResourceKind kind, String name, JsonNode filled) {
        ObjectNode object = draft.newObject(kind, name);
        for (String map : List.of("labels", "annotations")) {
            Json.stringMap(filled.path("metadata").path(map)).forEach((key, value) -> {
                if (!Marks.isOurs(key) && !key.equals(LAST_APPLIED)) {
                    object.withObjectProperty("metadata")
                            .withObjectProperty(map)
                            .put(key, value);
                }
            });
        }
        filled.forEachEntry((key, value) -> {
            if (!object.has(key) && !key.equals("status")) {
                object.set(key, value);
            }
        });
        if (kind.is(Kinds.SECRET) && object.has("stringData")) {
            ObjectNode data = object.get("data") instanceof ObjectNode given ? given : object.putObject("data");
            Json.stringMap(object.remove("stringData"))
                    .forEach((key, text) ->
                            data.put(key, Base64.getEncoder().encodeToString(text.getBytes(StandardCharsets.UTF_8))));
        }
        return object;
    }

    private void add(Wanted wanted, String entry) {
        if (BUILT_IN.contains(wanted.id()) || wanted.name().startsWith("profile:") || draft.has(wanted.id())) {
            refuse(
                    entry,
                    wanted.kind().kind() + " " + wanted.name()
                            + " clashes with one of the operator's own objects or an earlier entry; give it another name");
        } else {
            draft.fromClass(draft.add(wanted));
        }
    }

    private void refuse(String entry, String complaint) {
        draft.problems.add(Problem.invalid(inputs.inClass() + entry, complaint));
    }
}
