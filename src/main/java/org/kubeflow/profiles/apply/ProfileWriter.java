package org.kubeflow.profiles.apply;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ArrayNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import jakarta.inject.Singleton;
import java.time.Clock;
import java.util.List;
import java.util.Optional;
import java.util.function.Consumer;
import java.util.function.Function;
import java.util.stream.Stream;
import org.kubeflow.profiles.api.ApiException;
import org.kubeflow.profiles.api.ConditionLists;
import org.kubeflow.profiles.api.Json;
import org.kubeflow.profiles.api.Kinds;
import org.kubeflow.profiles.api.PersonalRecord;
import org.kubeflow.profiles.api.Problem;
import org.kubeflow.profiles.api.Profile;
import org.kubeflow.profiles.api.ProfileStatus;
import org.kubeflow.profiles.api.Reason;
import org.kubeflow.profiles.api.WellKnown;
import org.kubeflow.profiles.cache.ProfileStore;
import org.kubeflow.profiles.kube.client.ApiServer;
import org.kubeflow.profiles.namespace.LostFields;
import org.kubeflow.profiles.view.DeletionStart;
import org.kubeflow.profiles.view.ProfileSummary;

/** The only writes to a Profile: its creation and deletion, its finalizer, its status, and a release's annotation. Never its spec. */
@Singleton
public class ProfileWriter {
    private static final int ATTEMPTS = 10;
    private static final String DELETION_START = "deletionStart";

    private final ApiServer server;
    private final ProfileStore store;
    private final CrdGuard guard;
    private final Clock clock;

    public ProfileWriter(ApiServer server, ProfileStore store, CrdGuard guard, Clock clock) {
        this.clock = clock;
        this.guard = guard;
        this.server = server;
        this.store = store;
    }

    /** Past the store, so that the watch has the Profile reconciled. */
    void markOwnerLeft(ProfileSummary profile, boolean left) {
        ObjectNode patch = Json.object();
        patch.putObject("metadata")
                .put("uid", profile.uid())
                .putObject("annotations")
                .put(PersonalRecord.LEFT, left ? "true" : null);
        guard.patchUnderOurCrd(profile.name(), patch, false);
    }

    /** @throws StaleReadException also when the answer shows that the Profile had been read under another CRD */
    Profile addFinalizer(Profile profile) {
        Profile written = patchMetadata(
                profile,
                Json.object().set("finalizers", withFinalizer(profile)),
                patch -> guard.patchUnderOurCrd(profile.name(), patch, false));
        if (!written.spec().equals(profile.spec())) {
            throw StaleReadException.ofProfile(profile.name());
        }
        if (!written.finalizers().contains(WellKnown.FINALIZER)) {
            throw ApiException.storedOtherwise("Profile " + profile.name());
        }
        return written;
    }

    void create(ObjectNode profile) {
        server.create(Kinds.PROFILE, profile);
    }

    void delete(Profile profile) {
        server.delete(Kinds.PROFILE, "", profile.name(), profile.uid());
    }

    /** The same Profile as the server has it now; none once it is gone. */
    public Optional<Profile> reread(Profile profile) {
        return server.get(Kinds.PROFILE, "", profile.name())
                .map(Profile::read)
                .filter(now -> now.uid().equals(profile.uid()));
    }

    void removeFinalizer(Profile profile) {
        onLatest(profile, now -> {
            if (now.finalizers().contains(WellKnown.FINALIZER)) {
                patchMetadata(
                        now,
                        Json.object()
                                .set(
                                        "finalizers",
                                        Json.array(now.finalizers().stream()
                                                .filter(name -> !name.equals(WellKnown.FINALIZER))
                                                .toList())));
            }
        });
    }

    /** @param how the way in which the namespace is to be kept */
    void release(Profile profile, String how) {
        onLatest(profile, now -> {
            ObjectNode metadata = Json.object();
            metadata.putObject("annotations").put(WellKnown.RELEASE, how);
            patchMetadata(now, now.deleting() ? metadata : metadata.set("finalizers", withFinalizer(now)));
            server.delete(Kinds.PROFILE, "", now.name(), now.uid());
        });
    }

    /** Names the namespace that is about to be made or imported. */
    Profile recordNamespaceName(Profile profile, String namespace) {
        ProfileStatus before = profile.status();
        boolean same = before.namespace().equals(namespace);
        if (same && before.namespaceUID().isEmpty()) {
            return profile;
        }
        var conditions = new ConditionLists(before.conditions(), profile.generation(), clock.instant())
                .readiness(List.of(new Problem(Reason.PROVISIONING, "Setting up namespace " + namespace)), "")
                .notices(LostFields.shownBy(profile) ? List.of(LostFields.NOTICE) : List.of());
        return writeStatus(
                profile,
                new ProfileStatus(
                        Math.max(0, before.observedGeneration()),
                        namespace,
                        "",
                        same ? before.namespaceOrigin() : "",
                        before.deletionPolicy(),
                        conditions.build(),
                        List.of(),
                        false,
                        false,
                        false,
                        before.className(),
                        before.expiresAt(),
                        List.of(),
                        before.cloudGrants(),
                        ""));
    }

    /** Access must end also where the server refuses this or a webhook holds it. The start is then known until a restart. */
    Profile recordDeletionStart(Profile profile, DeletionStart start) {
        store.noteDeletionStart(profile, start);
        ObjectNode field = guard.storable(Json.object().put(DELETION_START, start.text()));
        try {
            return field.isEmpty()
                    ? profile
                    : store.write(
                            profile.name(),
                            () -> guard.unlessForeign(
                                    profile.name(),
                                    () -> server.mergeStatusQuickly(
                                            Kinds.PROFILE, profile.name(), profile.uid(), field)));
        } catch (ApiException e) {
            if (e.refusedOrWebhookFailed() || e.notFound() || e.code() == 504) {
                return profile;
            }
            throw e;
        }
    }

    /** Refused if another thread has recorded a deletion's start since the Profile was read, which this would drop. */
    public Profile writeStatus(Profile profile, ProfileStatus status) {
        ObjectNode storable = guard.storable(Json.tree(status));
        String start = profile.status().deletionStart();
        ObjectNode expected = guard.storable(Json.object().put(DELETION_START, start.isEmpty() ? null : start));
        return storable.equals(Json.tree(profile.status())) && profile.storedStatus() == Profile.StoredStatus.INTACT
                ? profile
                : store.write(
                        profile.name(),
                        () -> guard.unlessForeign(
                                profile.name(),
                                () -> server.replaceStatus(
                                        Kinds.PROFILE, profile.name(), profile.uid(), storable, expected)));
    }

    /** The garbage collector edits a Profile while it orphans or waits, so the version at hand is often old. */
    private void onLatest(Profile profile, Consumer<Profile> write) {
        for (int attempt = 1; attempt <= ATTEMPTS; attempt++) {
            try {
                (attempt == 1 ? Optional.of(profile) : reread(profile)).ifPresent(write);
                return;
            } catch (StaleReadException e) {
                // Read it again.
            }
        }
        throw StaleReadException.ofProfile(profile.name());
    }

    private static ArrayNode withFinalizer(Profile profile) {
        return Json.array(Stream.concat(profile.finalizers().stream(), Stream.of(WellKnown.FINALIZER))
                .distinct()
                .toList());
    }

    private Profile patchMetadata(Profile profile, ObjectNode metadata) {
        return patchMetadata(profile, metadata, patch -> server.patch(Kinds.PROFILE, "", profile.name(), patch));
    }

    private Profile patchMetadata(Profile profile, ObjectNode metadata, Function<ObjectNode, JsonNode> request) {
        ObjectNode patch = Json.object().set("metadata", metadata.put("resourceVersion", profile.resourceVersion()));
        try {
            return store.write(profile.name(), () -> request.apply(patch));
        } catch (ApiException e) {
            throw e.conflict() || e.notFound() ? StaleReadException.ofProfile(profile.name()) : e;
        }
    }
}
