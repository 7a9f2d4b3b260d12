package org.kubeflow.profiles.e2e;

import static org.assertj.core.api.Assertions.assertThat;
import static org.kubeflow.profiles.harness.Eventually.eventually;
import static org.kubeflow.profiles.harness.Kind.NAMESPACE;
import static org.kubeflow.profiles.harness.Kind.PROFILE;
import static org.kubeflow.profiles.harness.Kind.RESOURCE_QUOTA;
import static org.kubeflow.profiles.harness.Kind.ROLE_BINDING;
import static org.kubeflow.profiles.harness.Kind.SERVICE_ACCOUNT;

import com.fasterxml.jackson.databind.node.ObjectNode;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.kubeflow.profiles.harness.Kind;
import org.kubeflow.profiles.harness.ProfileClasses;

/** Objects that look like the operator's, and are not. */
class OthersObjectsIT extends NamespaceSuite {
    private static final String AS_EDITOR = "contributors: [{kind: User, name: " + BOB + ", role: edit}]";

    @Test
    void aReferenceToTheProfileDoesNotMakeAnObjectOurs() {
        profiles.create("extended", ADA, "suspend: true");
        api.create(NAMESPACE, "extended", "metadata: {annotations: {%simport: extended}}", OURS);
        bindByHand("extended/add-on", BOB, "view");
        api.create(SERVICE_ACCOUNT, "extended/add-on", "{}");
        for (Kind kind : List.of(ROLE_BINDING, SERVICE_ACCOUNT)) {
            api.patch(kind, "extended/add-on", """
                    metadata: {ownerReferences: [{apiVersion: kubeflow.org/v1, kind: Profile, name: extended, uid: '%s',
                      controller: true, blockOwnerDeletion: true}]}""", profiles.uid("extended"));
        }

        profiles.edit("extended", "suspend: null");
        profiles.awaitReady("extended");
        assertThat(api.exists(SERVICE_ACCOUNT, "extended/add-on")).isTrue();

        cluster.cli().run("release", "extended", "--keep-objects").orThrow();
        assertThat(api.get(ROLE_BINDING, "extended/add-on").at("/metadata/ownerReferences"))
                .isEmpty();
        assertThat(hasAccess(BOB, "extended")).isTrue();
    }

    @Test
    void aUsersCopyOfAClassObjectStays() {
        new ProfileClasses(api).create("limited", """
                resources:
                - object: {apiVersion: v1, kind: ResourceQuota, metadata: {name: jobs}, spec: {hard: {pods: '1'}}}""");
        profiles.create("copier", ADA, "className: limited");
        profiles.awaitReady("copier");
        ObjectNode copy = api.get(RESOURCE_QUOTA, "copier/jobs").deepCopy();
        copy.withObject("/metadata").put("name", "mine").remove(List.of("uid", "resourceVersion", "managedFields"));
        api.create(RESOURCE_QUOTA, "copier", copy);

        profiles.edit("copier", "className: null");
        profiles.awaitReady("copier");

        assertThat(api.names(RESOURCE_QUOTA, "copier")).containsExactly("mine");
    }

    @Test
    void whatWasHandedOverStaysWhenTheNamespaceIsImportedAgain() {
        profiles.create("returning", ADA, "{serviceAccounts: [{name: job}], %s}", AS_EDITOR);
        profiles.awaitReady("returning");
        cluster.cli().run("release", "returning", "--keep-objects").orThrow();
        api.awaitGone(PROFILE, "returning");

        cluster.cli().run("import", "returning", "--owner", ADA).orThrow();
        profiles.awaitReady("returning");

        assertThat(api.exists(SERVICE_ACCOUNT, "returning/job")).isTrue();
        assertThat(hasAccess(BOB, "returning")).isTrue();
    }

    @Test
    void aContributorWhoLeavesAndIsStillBoundIsReported() {
        profiles.create("shared", ADA, AS_EDITOR);
        profiles.awaitReady("shared");
        bindByHand("shared/side-door", BOB, "view");

        profiles.edit("shared", "contributors: null");

        eventually(() -> assertThat(profiles.events("shared"))
                .anyMatch(event -> event.matches("Warning FormerContributorStillBound: .*" + BOB + ".*side-door.*")));
    }
}
