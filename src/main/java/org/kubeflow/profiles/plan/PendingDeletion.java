package org.kubeflow.profiles.plan;

import com.fasterxml.jackson.databind.node.ObjectNode;
import java.time.Instant;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.TreeMap;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import org.kubeflow.profiles.api.Json;
import org.kubeflow.profiles.api.Kinds;
import org.kubeflow.profiles.api.Profile;
import org.kubeflow.profiles.api.StoredJson;
import org.kubeflow.profiles.api.Subject;
import org.kubeflow.profiles.api.Syntax;
import org.kubeflow.profiles.api.WellKnown;
import org.kubeflow.profiles.config.Settings;

/**
 * A Namespace's record that its Profile was deleted, and that it is to follow.
 *
 * @param namespaceUid that of the namespace on which this was written. No other is deleted for it.
 * @param terms what a Profile that brings the namespace back keeps, by the name of the field
 * @param spec the rest of the deleted Profile's spec, for an import to bring back; none where it was too large
 */
public record PendingDeletion(
        Instant deadline,
        String namespaceUid,
        String chargedClass,
        Map<String, String> terms,
        @Nullable Subject owner,
        @Nullable ObjectNode spec) {
    /** An owner chooses the size of their spec, and the caches hold this record. */
    private static final int MOST_SPEC_BYTES = 16 * 1024;

    /** The fields that are neither a term nor the importer's to choose, in the form that a record has. */
    static Optional<ObjectNode> restOfSpec(Profile profile) {
        byte[] json = Json.bytes(Json.tree(profile.spec())
                .without(List.of("owner", "className", "locked", "expiresAt", "suspend", "deletionPolicy")));
        return Optional.of(json)
                .filter(bytes -> bytes.length <= MOST_SPEC_BYTES)
                .map(bytes -> (ObjectNode) Json.parse(bytes))
                .filter(rest -> !StoredJson.isCut(rest));
    }

    /** What an import for this owner brings back. The former owner's people and cloud identities are not the next one's. */
    public Optional<ObjectNode> specFor(Subject next) {
        return Optional.ofNullable(spec)
                .map(rest -> wasOwnedBy(next) ? rest : rest.deepCopy().without(List.of("contributors", "plugins")));
    }

    /** Whether the Profile asks for just what the deleted one did. */
    boolean isUndoneBy(Profile profile) {
        return restOfSpec(profile).filter(rest -> rest.equals(spec)).isPresent();
    }

    /** None on a copy under another name. One that was restored under its own keeps the terms, and has no deadline. */
    public static Optional<PendingDeletion> on(LiveResource namespace) {
        return Optional.ofNullable(namespace.annotations().get(WellKnown.PENDING_DELETION))
                .filter(text -> !NamespaceOwnership.isCopy(namespace))
                .flatMap(Json::parseObject)
                .flatMap(json -> Syntax.time(json.path("deadline").asText())
                        .map(deadline -> new PendingDeletion(
                                deadline,
                                json.path("namespaceUID").asText(),
                                json.path("chargedClass").asText(),
                                Json.stringMap(json.path("terms")),
                                json.hasNonNull("owner")
                                        ? Json.readLeniently(json.path("owner"), Subject.class, path -> {})
                                        : null,
                                json.get("spec") instanceof ObjectNode spec ? spec : null)));
    }

    /** None unless the namespace is going to be deleted. */
    public static Optional<Instant> deadlineOf(LiveResource namespace) {
        return on(namespace)
                .filter(pending -> pending.namespaceUid.equals(namespace.uid())
                        && !namespace.deleting()
                        && namespace.labels().containsKey(WellKnown.PROFILE))
                .map(PendingDeletion::deadline);
    }

    /** Whether to delete it now. A Profile that may yet bring it back, however late, keeps it. */
    public static boolean isDue(LiveResource namespace, ClusterView view) {
        if (deadlineOf(namespace)
                        .filter(deadline -> !deadline.isAfter(view.now()))
                        .isEmpty()
                || view.settings().namespaces().strategy() == Settings.Strategy.PRE_CREATED
                || NamespaceOwnership.reserved(
                        namespace.name(), view.settings().namespaces(), view.operatorNamespace())) {
            return false;
        }
        String consent = namespace.annotation(WellKnown.IMPORT);
        return Stream.concat(
                        Stream.of(namespace.label(WellKnown.PROFILE)),
                        view.profiles()
                                .filter(profile -> consent.equals(profile.uid()) || consent.equals(profile.name()))
                                .map(ProfileSummary::name))
                .flatMap(name -> view.read(Kinds.PROFILE, "", name).stream())
                .map(Profile::read)
                .noneMatch(profile -> isHeldOffBy(profile, namespace));
    }

    static boolean isHeldOffBy(Profile profile, LiveResource namespace) {
        return NamespaceOwnership.provablyOurs(profile, namespace)
                || NamespaceOwnership.restored(profile, namespace)
                || NamespaceOwnership.consents(profile, namespace);
    }

    /** A User, a Group and service accounts in different namespaces can all have the same name. */
    boolean wasOwnedBy(@Nullable Subject other) {
        return owner == null
                || (other != null
                        && owner.kind() == other.kind()
                        && owner.name().equals(other.name())
                        && owner.namespace().equals(other.namespace()));
    }

    String write() {
        return Json.object()
                .put("deadline", deadline.toString())
                .put("namespaceUID", namespaceUid)
                .put("chargedClass", chargedClass)
                .<ObjectNode>set("owner", owner == null ? null : Json.tree(owner))
                .<ObjectNode>set("spec", spec)
                .set("terms", Json.tree(new TreeMap<>(terms)))
                .toString();
    }
}
