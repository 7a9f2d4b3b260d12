package org.kubeflow.profiles.permissions;

import static org.assertj.core.api.Assertions.assertThat;
import static org.kubeflow.profiles.harness.Eventually.eventually;
import static org.kubeflow.profiles.harness.Kind.CLUSTER_ROLE;
import static org.kubeflow.profiles.harness.Kind.CLUSTER_ROLE_BINDING;
import static org.kubeflow.profiles.harness.Kind.NAMESPACE;
import static org.kubeflow.profiles.harness.Kind.ROLE_BINDING;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ArrayNode;
import java.util.Map;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.kubeflow.profiles.harness.ClusterSuite;
import org.kubeflow.profiles.harness.Command;
import org.kubeflow.profiles.harness.Json;
import org.kubeflow.profiles.harness.Kind;
import org.kubeflow.profiles.harness.Program;
import org.kubeflow.profiles.harness.Result;

/** Preflight's verdict against the server's answer to the real write, over generated cases. */
class DifferentialIT extends ClusterSuite {
    private static final long SEED = Long.getLong("differential.seed", 1);
    private static final int CASES =
            Integer.getInteger("differential.cases", Program.selected() == Program.NATIVE ? 80 : 10);
    private static final String MARKER = "markers.example.test";

    @Test
    void preflightAgreesWithTheServerAndItsCureAlwaysWorks() {
        long allowed = IntStream.range(0, CASES)
                .filter(number -> judge(new Trial(SEED, number)))
                .count();

        System.out.printf(
                "Seed %d: preflight agreed on all %d cases, of which %d were allowed%n", SEED, CASES, allowed);
        assertThat(allowed).as("both verdicts are common").isBetween(CASES / 10L, CASES * 9L / 10);
    }

    /** Says whether the server allowed the writes before any fix. */
    private boolean judge(Trial trial) {
        prepare(trial);
        String manifest = Json.tree(Map.of("apiVersion", "v1", "kind", "List", "items", trial.desired))
                .toString();
        Command apply =
                cluster.kubectl().stdin(manifest).args("apply", "--validate=false", "--as", trial.name, "-f", "-");

        Result preflight = cluster.cli().stdin(manifest).run("preflight", "--as", trial.name, "-o", "rbac", "-f", "-");
        Result written = apply.run();

        String story = trial + "\npreflight: " + preflight + "\nkubectl: " + written;
        assertThat(preflight.exitCode()).as(story).isEqualTo(written.exitCode());
        if (written.exitCode() != 0) {
            cluster.apply(preflight.out());
            eventually(() -> {
                Result again = apply.run();
                assertThat(again.exitCode())
                        .as(story + "\nafter the fix: " + again)
                        .isZero();
            });
        }
        return written.exitCode() == 0;
    }

    private void prepare(Trial trial) {
        api.create(NAMESPACE, trial.name, "{}");
        for (JsonNode object : trial.existing) {
            Kind kind = Kind.of(
                    object.path("apiVersion").asText(), object.path("kind").asText());
            api.create(kind, object.at("/metadata/namespace").asText(), object);
        }
        grant(trial.name, trial.heldEverywhere, CLUSTER_ROLE_BINDING, "");
        grant(trial.name, trial.heldInNamespace, ROLE_BINDING, trial.name);
    }

    /** Returns once the authorizer has seen the grant, which a permission of its own shows. */
    private void grant(String user, ArrayNode rules, Kind binding, String namespace) {
        String role = "held-by-" + user + (namespace.isEmpty() ? "" : "-locally");
        JsonNode marker = Json.yaml("{verbs: [%s], apiGroups: [example.test], resources: [markers]}", role);
        api.create(CLUSTER_ROLE, role, "rules: %s", rules.deepCopy().add(marker));
        api.create(
                binding,
                namespace.isEmpty() ? role : namespace + "/" + role,
                "{roleRef: {kind: ClusterRole, name: %s}, subjects: [{kind: User, name: %s}]}",
                role,
                user);
        cluster.user(user).awaitAllowed(role, MARKER, namespace);
    }
}
