package org.kubeflow.profiles.plan;

import java.util.Collection;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.TreeMap;
import java.util.TreeSet;
import java.util.function.UnaryOperator;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.kubeflow.profiles.api.Kinds;
import org.kubeflow.profiles.api.ResourceKind;
import org.kubeflow.profiles.api.WellKnown;
import org.kubeflow.profiles.desired.BuiltInNames;
import org.kubeflow.profiles.desired.ContentHash;
import org.kubeflow.profiles.desired.DesiredResource;
import org.kubeflow.profiles.desired.DesiredState;
import org.kubeflow.profiles.desired.KindPolicy;
import org.kubeflow.profiles.desired.Limits;
import org.kubeflow.profiles.desired.NetworkIsolation;

/**
 * What a Namespace's annotations record about its content. The namespace's users cannot edit them.
 *
 * @param kinds those that only a class brings and that may have objects of ours here, as {@code apiVersion/Kind}
 * @param classAccess hashes of the ids of the bindings and Istio policies that a class has made
 * @param defaultClass the class that the Profile got by default, so that its deletion is not mistaken for "no class"
 * @param lastValid by a guardrail's name, the spec to repair it from while its input is invalid
 */
public record NamespaceInventory(
        Set<String> kinds,
        Set<String> createdOnce,
        Set<String> classAccess,
        String defaultClass,
        boolean requesterRemoved,
        Map<String, String> lastValid) {
    static NamespaceInventory of(Placement placement) {
        LiveResource live = placement.live();
        UnaryOperator<String> annotation =
                key -> live != null && (placement.ours() || live.labels().containsKey(WellKnown.PROFILE))
                        ? placement.annotation(key)
                        : "";
        return new NamespaceInventory(
                WellKnown.split(annotation.apply(WellKnown.KINDS)),
                WellKnown.split(annotation.apply(WellKnown.CREATED_ONCE)),
                WellKnown.split(annotation.apply(WellKnown.CLASS_ACCESS)),
                annotation.apply(WellKnown.DEFAULT_CLASS),
                !annotation.apply(WellKnown.REQUESTER_REMOVED).isEmpty(),
                Limits.GUARDRAILS.keySet().stream()
                        .filter(name ->
                                !annotation.apply(WellKnown.LAST_VALID + name).isEmpty())
                        .collect(
                                Collectors.toMap(name -> name, name -> annotation.apply(WellKnown.LAST_VALID + name))));
    }

    /** While the desired objects are written. A kind is recorded before its first object, so that a crash loses none. */
    NamespaceInventory during(DesiredState desired, String chosenByDefault) {
        Map<String, String> specs = new TreeMap<>(lastValid);
        specs.putAll(alwaysRecorded(desired));
        return new NamespaceInventory(
                union(kinds, kindsOf(desired)),
                createdOnce,
                union(classAccess, classAccessOf(desired)),
                chosenByDefault,
                requesterRemoved,
                specs);
    }

    /**
     * Once they are written, and the former ones pruned.
     *
     * @param complete false when something is unresolved or unread, so that nothing may be forgotten
     */
    NamespaceInventory after(DesiredState desired, boolean complete) {
        Set<String> once = onceKeysOf(desired);
        Map<String, String> stillInvalid = new TreeMap<>(lastValid);
        stillInvalid
                .keySet()
                .removeIf(name -> desired.unresolved().ids().stream().noneMatch(id -> id.endsWith("/" + name)));
        stillInvalid.putAll(alwaysRecorded(desired));
        return new NamespaceInventory(
                complete ? kindsOf(desired) : kinds,
                complete ? once : union(createdOnce, once),
                complete ? classAccessOf(desired) : classAccess,
                defaultClass,
                requesterRemoved,
                stillInvalid);
    }

    /** While nothing is made. Create-once access that ends meanwhile is made again when it is next desired. */
    NamespaceInventory withoutUndesiredOnce(DesiredState desired) {
        Set<String> once = onceKeysOf(desired);
        once.retainAll(createdOnce);
        return new NamespaceInventory(kinds, once, classAccess, defaultClass, requesterRemoved, lastValid);
    }

    NamespaceInventory withRequesterRemoved() {
        return new NamespaceInventory(kinds, createdOnce, classAccess, defaultClass, true, lastValid);
    }

    /** Without what these actions would have done, as it was {@code before} them. */
    NamespaceInventory without(Collection<Action> notDone, NamespaceInventory before) {
        Set<String> once = new TreeSet<>(createdOnce);
        Set<String> stillThere = new TreeSet<>(kinds);
        Set<String> access = new TreeSet<>(classAccess);
        Map<String, String> stillNeeded = new TreeMap<>(lastValid);
        for (Action action : notDone) {
            action.writes().filter(DesiredResource::once).ifPresent(resource -> once.remove(resource.onceKey()));
            before.kinds.stream()
                    .filter(entry -> entry.endsWith("/" + action.kind().kind()))
                    .forEach(stillThere::add);
            Stream.of(ContentHash.brief(action.kind().id() + "/" + action.name()))
                    .filter(before.classAccess::contains)
                    .forEach(access::add);
            Optional.ofNullable(before.lastValid.get(action.name()))
                    .ifPresent(spec -> stillNeeded.put(action.name(), spec));
        }
        boolean removed = requesterRemoved && notDone.stream().noneMatch(Action.RemoveRequester.class::isInstance);
        return new NamespaceInventory(stillThere, once, access, defaultClass, removed, stillNeeded);
    }

    /** A kind that is no longer served has no objects left. */
    List<ResourceKind> servedKinds(ClusterView view, Reads reads) {
        return kinds.stream()
                .flatMap(entry -> {
                    int slash = entry.lastIndexOf('/');
                    return reads
                            .find(() -> view.findKindInAnyVersion(
                                    entry.substring(0, Math.max(slash, 0)), entry.substring(slash + 1)))
                            .stream();
                })
                .filter(ResourceKind::namespaced)
                .toList();
    }

    Map<String, String> annotations() {
        Map<String, String> annotations = new TreeMap<>(Map.of(
                WellKnown.KINDS,
                String.join(",", kinds),
                WellKnown.CREATED_ONCE,
                String.join(",", createdOnce),
                WellKnown.CLASS_ACCESS,
                String.join(",", classAccess),
                WellKnown.DEFAULT_CLASS,
                defaultClass,
                WellKnown.REQUESTER_REMOVED,
                requesterRemoved ? "true" : ""));
        lastValid.forEach((name, spec) -> annotations.put(WellKnown.LAST_VALID + name, spec));
        annotations.values().removeIf(String::isEmpty);
        return annotations;
    }

    /** A namespace's admin can edit a NetworkPolicy, unlike a quota, so the live one never tells what was valid. */
    private static Map<String, String> alwaysRecorded(DesiredState desired) {
        return desired.objects().stream()
                .filter(resource -> resource.kind().is(Kinds.NETWORK_POLICY)
                        && BuiltInNames.original(resource.name()).equals(NetworkIsolation.POLICY))
                .collect(Collectors.toMap(
                        DesiredResource::name,
                        resource -> resource.object().path("spec").toString()));
    }

    private static Set<String> classAccessOf(DesiredState desired) {
        return desired.objects().stream()
                .filter(resource -> KindPolicy.grantsAccess(resource.kind())
                        && resource.metadata().path("annotations").has(WellKnown.CLASS)
                        && !BuiltInNames.include(resource.name()))
                .map(resource -> ContentHash.brief(resource.id()))
                .collect(Collectors.toCollection(TreeSet::new));
    }

    private static Set<String> onceKeysOf(DesiredState desired) {
        return desired.objects().stream()
                .filter(DesiredResource::once)
                .map(DesiredResource::onceKey)
                .collect(Collectors.toCollection(TreeSet::new));
    }

    private static Set<String> kindsOf(DesiredState desired) {
        return desired.objects().stream()
                .map(DesiredResource::kind)
                .filter(kind -> kind.namespaced() && !KindPolicy.of(kind).has(KindPolicy.Trait.IN_ANY_PROFILE))
                .map(kind -> kind.apiVersion() + "/" + kind.kind())
                .collect(Collectors.toCollection(TreeSet::new));
    }

    private static Set<String> union(Set<String> some, Set<String> more) {
        return Stream.concat(some.stream(), more.stream()).collect(Collectors.toCollection(TreeSet::new));
    }
}
