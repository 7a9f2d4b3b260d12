package org.kubeflow.profiles.cli;

import jakarta.inject.Singleton;
import java.util.List;
import org.kubeflow.profiles.api.Kinds;
import org.kubeflow.profiles.api.Profile;
import org.kubeflow.profiles.api.ProfileClass;
import org.kubeflow.profiles.cache.ClassCatalog;
import org.kubeflow.profiles.cache.ProfileStore;
import org.kubeflow.profiles.kube.ApiServer;
import org.kubeflow.profiles.kube.Discovery;

/** The cluster's Profiles and classes, listed once into the stores that the operator would keep by watching. */
@Singleton
record StoredObjects(ApiServer server, Discovery discovery, ProfileStore store, ClassCatalog catalog) {
    /** Without a kubeconfig or a pod around it, the client would guess at a server. */
    static boolean hasCluster(ApiServer server) {
        return server.contextNamespace().isPresent() || System.getenv("KUBERNETES_SERVICE_HOST") != null;
    }

    void requireCluster() {
        if (!hasCluster(server)) {
            throw new CommandException(
                    "There is no kubeconfig with a current context; set KUBECONFIG, or give --kubeconfig and --context");
        }
    }

    /** In the order of their names. Before the CRD is installed there are none. */
    List<Profile> loadProfiles() {
        requireCluster();
        if (discovery.serves(Kinds.PROFILE)) {
            store.load();
        }
        return store.keys()
                .sorted()
                .flatMap(name -> store.latest(name).stream())
                .toList();
    }

    List<ProfileClass> loadClasses() {
        requireCluster();
        catalog.load(server, discovery);
        return List.copyOf(catalog.all());
    }
}
