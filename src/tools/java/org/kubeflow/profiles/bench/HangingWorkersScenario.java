package org.kubeflow.profiles.bench;

import org.kubeflow.profiles.harness.Cluster;
import org.kubeflow.profiles.harness.Eventually;
import org.kubeflow.profiles.harness.Installation;
import org.kubeflow.profiles.harness.Kind;
import org.kubeflow.profiles.harness.ProfileClasses;
import org.kubeflow.profiles.harness.Profiles;
import org.kubeflow.profiles.harness.Webhook;

/** Times the revocation of former owners while every worker waits for a webhook. */
record HangingWorkersScenario(Cluster cluster, Installation installation) {
    private static final Load WAITING = new Load("waiting", 10);
    private static final int WORKERS = 8;
    private static final String SUCCESSOR = "successor@example.test";

    void run() {
        installation.grant(
                "slow",
                "rules: [{apiGroups: [''], resources: [configmaps], verbs: [get, list, watch, create, patch, delete]}]");
        var classes = new ProfileClasses(cluster.api());
        classes.create("slow", "resources: [{object: {apiVersion: v1, kind: ConfigMap, metadata: {name: slow}}}]");
        classes.awaitReason("slow", "Provisioned");
        var profiles = new Profiles(cluster.api());
        WAITING.forEach(name -> profiles.create(name, "ada@example.test"));
        WAITING.forEach(profiles::awaitReady);
        try (var webhook = new Webhook(cluster, Kind.CONFIG_MAP, "request.name == 'slow'", 15, Webhook.hang());
                var bindings = new Changes(cluster, Kind.ROLE_BINDING, "")) {
            WAITING.forEach(name -> profiles.edit(name, "className: slow"));
            Eventually.await("every worker to hang").until(() -> webhook.waiting() == WORKERS);
            var revoked = bindings.expect(
                    WAITING.size() + 1,
                    binding -> binding.at("/subjects/0/name").asText().equals(SUCCESSOR));
            Report.row("11 revocations while every worker hangs", "%.2f s", Load.seconds(() -> {
                profiles.setOwner(Blueprint.PROFILE, SUCCESSOR);
                WAITING.forEach(name -> profiles.setOwner(name, SUCCESSOR));
                WAITING.await(revoked);
            }));
        }
        WAITING.forEach(profiles::awaitReady);
    }
}
