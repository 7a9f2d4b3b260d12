package org.kubeflow.profiles.e2e;

import static org.assertj.core.api.Assertions.assertThat;

import java.nio.file.Path;
import java.util.List;
import java.util.regex.Pattern;
import org.junit.jupiter.api.Test;
import org.kubeflow.profiles.harness.Addon;
import org.kubeflow.profiles.harness.ClusterSuite;
import org.kubeflow.profiles.harness.Conda;
import org.kubeflow.profiles.harness.Installation;
import org.kubeflow.profiles.harness.Io;
import org.kubeflow.profiles.harness.Kind;
import org.kubeflow.profiles.harness.ProfileCrd;
import org.kubeflow.profiles.harness.Profiles;
import org.kubeflow.profiles.harness.Result;

/** Runs the commands of docs/tutorial.md on a cluster that has Kubeflow's Deployment and one of its Profiles. */
class TutorialIT extends ClusterSuite {
    private static final Pattern BLOCK = Pattern.compile("(?ms)^```sh\n(.*?)^```");

    @Override
    protected List<Addon> addons() {
        return List.of(Addon.ISTIO, Addon.KUBEFLOW_ROLES);
    }

    @Test
    void leadsFromADryRunToAPodDefaultInANamespace() {
        cluster.kubectl("create", "-f", "src/test/resources/cluster/kubeflow-deployment.yaml");
        new ProfileCrd(cluster).installKubeflows();
        new Profiles(api).create("vision", "ada@example.test");
        var output = new StringBuilder();

        for (String block : BLOCK.matcher(Io.read(Path.of("docs/tutorial.md")))
                .results()
                .map(match -> match.group(1))
                .toList()) {
            if (block.contains("rollout status")) {
                // There are no nodes, so the test is the kubelet.
                new Installation(cluster, "kubeflow").newOperator().start();
            }
            Result result = cluster.shell(Conda.helm("4.2.0").getParent())
                    .env("IMAGE", "registry.example/profile-operator")
                    .env("TMPDIR", cluster.workspace().file("").toString())
                    .run(block.replaceAll("(?m)^.*rollout status.*$", ""));
            output.append(result.orThrow()).append(result.err());
        }

        assertThat(output)
                .contains("and the labels file of Deployment kubeflow/profiles-deployment", "create   PodDefault");
        assertThat(api.exists(Kind.of("kubeflow.org/v1alpha1", "PodDefault"), "vision/team-cache"))
                .isTrue();
        assertThat(api.text(Kind.NAMESPACE, "vision", "/metadata/labels/site")).isEqualTo("north");
        assertThat(api.get(Kind.AUTHORIZATION_POLICY, "vision/ns-owner-access-istio")
                        .toString())
                .contains("x-user");
        cluster.kubectl(
                "delete", "clusterroles,clusterrolebindings", "-l", "profiles.kubeflow.org/printed-by=preflight");
        assertThat(api.names(Kind.CLUSTER_ROLE, "")).noneMatch(name -> name.contains("preflight"));
    }
}
