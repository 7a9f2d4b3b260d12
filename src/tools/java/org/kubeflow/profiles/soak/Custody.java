package org.kubeflow.profiles.soak;

import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import java.time.Instant;
import java.util.Comparator;
import java.util.HashMap;
import java.util.HashSet;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Stream;
import org.kubeflow.profiles.harness.Api;
import org.kubeflow.profiles.harness.AuditEvent;
import org.kubeflow.profiles.harness.AuditLog;
import org.kubeflow.profiles.harness.Kind;

/**
 * Follows every namespace from holder to holder, and fails when one is deleted or taken without leave, or when a
 * Profile gets a second. Each of these leaves a lasting trace, so a look after every step misses none.
 */
final class Custody {
    static final String PROFILE_LABEL = "profiles.kubeflow.org/profile";
    private static final String PROFILE_UID = "profiles.kubeflow.org/profile-uid";

    /** A namespace, with the UIDs of the Profile that it was made for and of the last that held it; empty for none. */
    private record History(String name, String madeFor, String holder) {}

    private final Api api;
    private final AuditLog operator;
    private final Map<String, History> namespaces = new HashMap<>();
    private final Map<String, String> namespaceOfProfile = new HashMap<>();
    private final Map<String, String> foreignVersions = new HashMap<>();
    private final Map<String, String> consents = new HashMap<>();
    /** The spec.deletionPolicy of each deleted Profile, by UID; empty where it had none. */
    private final Map<String, String> policiesAtDeletion = new HashMap<>();

    /** The deleted Profiles that had no owner's binding with their reference, as after an orphan deletion. */
    private final Set<String> untraceable = new HashSet<>();
    /** By UID, when the server had accepted the deletion. */
    private final Map<String, Instant> deletedAt = new HashMap<>();
    /** By the UID of a Profile that was created again, that of the one before. */
    private final Map<String, String> predecessors = new HashMap<>();

    Custody(Api api, AuditLog operator) {
        this.api = api;
        this.operator = operator;
    }

    static String uid(JsonNode object) {
        return object.at("/metadata/uid").asText();
    }

    static String name(JsonNode object) {
        return object.at("/metadata/name").asText();
    }

    static String holder(JsonNode namespace) {
        return namespace.at("/metadata/annotations").path(PROFILE_UID).asText();
    }

    static boolean deleting(JsonNode object) {
        return object.path("metadata").has("deletionTimestamp");
    }

    void madeByUser(JsonNode namespace) {
        namespaces.put(uid(namespace), new History(name(namespace), "", ""));
    }

    /** Nobody will ever consent to this one, so it must not be written at all. */
    void foreign(JsonNode namespace) {
        madeByUser(namespace);
        foreignVersions.put(uid(namespace), version(namespace));
    }

    boolean isForeign(JsonNode namespace) {
        return foreignVersions.containsKey(uid(namespace));
    }

    void consented(JsonNode namespace, JsonNode profile) {
        consents.put(uid(profile), uid(namespace));
    }

    boolean hasConsent(JsonNode namespace, JsonNode profile) {
        return uid(namespace).equals(consents.get(uid(profile)));
    }

    void createdAgain(JsonNode deleted, JsonNode profile) {
        predecessors.put(uid(profile), uid(deleted));
    }

    void deleted(JsonNode profile, boolean traceable) {
        deletedAt.put(uid(profile), Instant.now());
        policiesAtDeletion.put(uid(profile), profile.at("/spec/deletionPolicy").asText());
        if (!traceable) {
            untraceable.add(uid(profile));
        }
    }

    /** Whether the operator may close it and leave its deletion to an administrator, if it missed the start of that. */
    boolean mayLackDeadline(JsonNode namespace) {
        return untraceable.contains(holder(namespace)) || lostBindingBeforeDeletion(namespace);
    }

    /** The look at the binding and the deletion are two requests, and a revocation may come between them. */
    private boolean lostBindingBeforeDeletion(JsonNode namespace) {
        Instant deleted = deletedAt.getOrDefault(holder(namespace), Instant.MIN);
        return operator.writes().stream()
                .filter(write -> write.resource().equals("rolebindings")
                        && write.namespace().equals(name(namespace))
                        && write.name().equals("namespaceAdmin")
                        && write.code() < 300
                        && write.received().isBefore(deleted))
                .max(Comparator.comparing(AuditEvent::received))
                .filter(last -> last.verb().equals("delete"))
                .isPresent();
    }

    /** The name of the namespace that a Profile has or had. */
    Optional<String> namespaceOf(String profileUid) {
        return Optional.ofNullable(namespaceOfProfile.get(profileUid))
                .map(namespaces::get)
                .map(History::name);
    }

    /** Whether the last Profile that held it was deleted with the policy Delete. */
    boolean mustGo(JsonNode namespace) {
        History history = namespaces.get(uid(namespace));
        return history != null && "Delete".equals(policiesAtDeletion.get(history.holder()));
    }

    void inspect() {
        Set<String> gone = new HashSet<>(namespaces.keySet());
        for (JsonNode namespace : api.list(Kind.NAMESPACE, "")) {
            follow(namespace);
            if (deleting(namespace)) {
                gone.add(uid(namespace));
            } else {
                gone.remove(uid(namespace));
            }
        }
        gone.stream()
                .map(namespaces::get)
                .forEach(history -> assertThat(mayGo(history))
                        .as("namespace %s may be deleted", history)
                        .isTrue());
    }

    private void follow(JsonNode namespace) {
        String uid = uid(namespace);
        String holder = holder(namespace);
        History history = namespaces.computeIfAbsent(uid, key -> new History(name(namespace), holder, holder));
        if (isForeign(namespace)) {
            assertThat(version(namespace)).as("foreign %s", namespace).isEqualTo(foreignVersions.get(uid));
        }
        if (holder.isEmpty()) {
            return;
        }
        if (!holder.equals(history.holder()) && lineOf(holder).anyMatch(history.holder()::equals)) {
            namespaces.put(
                    uid,
                    new History(
                            history.name(),
                            history.madeFor().equals(history.holder()) ? holder : history.madeFor(),
                            holder));
        } else if (!holder.equals(history.holder())) {
            assertThat(lineOf(holder).map(consents::get))
                    .as("consent to take %s", namespace)
                    .contains(uid);
            namespaces.put(uid, new History(history.name(), history.madeFor(), holder));
        }
        assertThat(namespaceOfProfile.computeIfAbsent(holder, key -> uid))
                .as("the only namespace of the Profile that holds %s", namespace)
                .isEqualTo(uid);
    }

    /** Whether that is the Profile that held the namespace last, or one that undid its deletion. */
    boolean isHeirOf(JsonNode namespace, JsonNode profile) {
        return lineOf(uid(profile)).anyMatch(holder(namespace)::equals);
    }

    /** The Profile, and those whose deletion it undid. */
    private Stream<String> lineOf(String profileUid) {
        return Stream.iterate(profileUid, Objects::nonNull, predecessors::get);
    }

    private boolean mayGo(History history) {
        String policy = policiesAtDeletion.get(history.holder());
        return "Delete".equals(policy)
                || ("".equals(policy) && history.madeFor().equals(history.holder()));
    }

    private static String version(JsonNode object) {
        return object.at("/metadata/resourceVersion").asText();
    }
}
