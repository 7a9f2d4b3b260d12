package org.kubeflow.profiles.controller;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ArrayNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import jakarta.inject.Singleton;
import java.util.function.Function;
import java.util.stream.Stream;
import org.kubeflow.profiles.api.Json;
import org.kubeflow.profiles.api.Kinds;
import org.kubeflow.profiles.api.Marks;
import org.kubeflow.profiles.api.Profile;
import org.kubeflow.profiles.api.ProfileStatus;
import org.kubeflow.profiles.apply.Outdated;
import org.kubeflow.profiles.apply.ProfileStore;
import org.kubeflow.profiles.platform.ApiException;
import org.kubeflow.profiles.platform.ApiServer;

/** The only writes to a Profile: its finalizer, its status and the release annotation. Never its spec. */
@Singleton
public class ProfileWriter {
    private final ApiServer server;
    private final ProfileStore store;
    private final CrdGuard guard;

    public ProfileWriter(ApiServer server, ProfileStore store, CrdGuard guard) {
        this.guard = guard;
        this.server = server;
        this.store = store;
    }

    /** @throws Outdated also when the answer shows that the Profile had been read under another CRD */
    Profile addFinalizer(Profile profile) {
        if (profile.finalizers().contains(Marks.FINALIZER)) {
            return profile;
        }
        Profile written = patchMetadata(
                profile,
                Json.object().set("finalizers", withFinalizer(profile)),
                patch -> guard.patchUnderOurCrd(profile.name(), patch, false));
        if (!written.spec().equals(profile.spec())) {
            throw new Outdated("Profile " + profile.name());
        }
        return written;
    }

    void removeFinalizer(Profile profile) {
        patchMetadata(
                profile,
                Json.object()
                        .set(
                                "finalizers",
                                Json.array(profile.finalizers().stream()
                                        .filter(name -> !name.equals(Marks.FINALIZER))
                                        .toList())));
    }

    /** Records how the namespace is to be let go, where both a command and a running operator will see it. */
    Profile markForRelease(Profile profile, String how) {
        ObjectNode metadata = Json.object();
        metadata.putObject("annotations").put(Marks.RELEASE, how);
        return patchMetadata(
                profile, profile.deleting() ? metadata : metadata.set("finalizers", withFinalizer(profile)));
    }

    Profile writeStatus(Profile profile, ProfileStatus status) {
        ObjectNode storable = guard.storable(status);
        return storable.equals(Json.tree(profile.status())) && profile.storedStatus() == Profile.StoredStatus.INTACT
                ? profile
                : store.write(
                        profile.name(),
                        () -> guard.unlessForeign(
                                () -> server.replaceStatus(Kinds.PROFILE, profile.name(), profile.uid(), storable)));
    }

    private static ArrayNode withFinalizer(Profile profile) {
        return Json.array(Stream.concat(profile.finalizers().stream(), Stream.of(Marks.FINALIZER))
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
            throw e.conflict() || e.notFound() ? new Outdated("Profile " + profile.name()) : e;
        }
    }
}
