package org.kubeflow.profiles.cli;

import jakarta.inject.Singleton;
import java.util.List;
import org.kubeflow.profiles.api.ApiException;
import org.kubeflow.profiles.api.Kinds;
import org.kubeflow.profiles.api.Profile;
import org.kubeflow.profiles.api.ProfileClass;
import org.kubeflow.profiles.cache.BudgetLedger;
import org.kubeflow.profiles.cache.ClassCatalog;
import org.kubeflow.profiles.cache.GroupCatalog;
import org.kubeflow.profiles.cache.ProfileStore;
import org.kubeflow.profiles.kube.ApiServer;
import org.kubeflow.profiles.kube.Discovery;

/** The cluster's Profiles and classes, listed once into the stores that the operator would keep by watching. */
@Singleton
record StoredObjects(
        ApiServer server,
        Discovery discovery,
        ProfileStore store,
        ClassCatalog catalog,
        GroupCatalog groups,
        BudgetLedger budgets) {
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

    /** A caller who may not read them is told, and goes on without. */
    void loadGroups() {
        unlessDenied(groups::load, "The members of groups, and blocked users,");
    }

    void loadClassesIfAllowed() {
        unlessDenied(this::loadClasses, "Classes");
    }

    private static void unlessDenied(Runnable load, String what) {
        try {
            load.run();
        } catch (ApiException e) {
            if (!e.deniedByRbac()) {
                throw e;
            }
            Output.remark(what + " are not taken into account. Could not " + e.getMessage());
        }
    }
}
