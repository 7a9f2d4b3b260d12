package org.kubeflow.profiles.packaging;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.stream.Collectors;
import org.kubeflow.profiles.api.WellKnown;
import org.kubeflow.profiles.harness.Command;
import org.kubeflow.profiles.harness.ControlPlanePrograms;
import org.kubeflow.profiles.preflight.Permission;
import org.kubeflow.profiles.preflight.Rules;

/** The objects that a kustomize folder yields. */
record Kustomization(List<ObjectNode> objects) {
    static final Path ROOT = Path.of("src/main/kubernetes");

    static Kustomization overlay(String name) {
        return render(ROOT.resolve("overlays").resolve(name));
    }

    static Kustomization render(Path folder) {
        List<ObjectNode> objects = Yaml.parse(Command.of(ControlPlanePrograms.path("kubectl"), "kustomize")
                .run(folder.toString())
                .orThrow());
        // kustomize does not know that these kinds have no namespace.
        objects.stream()
                .filter(object -> object.path("kind").asText().startsWith("ValidatingAdmissionPolicy"))
                .forEach(policy -> policy.withObject("/metadata").remove("namespace"));
        return new Kustomization(objects);
    }

    List<ObjectNode> ofKind(String... kinds) {
        return objects.stream()
                .filter(object -> List.of(kinds).contains(object.path("kind").asText()))
                .toList();
    }

    ObjectNode deployment() {
        return ofKind("Deployment").get(0);
    }

    /** The Deployment's variables that have a plain value. */
    Map<String, String> environment() {
        return deployment()
                .at("/spec/template/spec/containers/0/env")
                .valueStream()
                .filter(variable -> variable.has("value"))
                .collect(Collectors.toMap(
                        variable -> variable.path("name").asText(),
                        variable -> variable.path("value").asText()));
    }

    /** What the roles of the operator's account give it, wherever that is. */
    List<Permission> operatorPermissions() {
        return ofKind("ClusterRole", "Role").stream()
                .filter(Kustomization::isOperatorRole)
                .flatMap(role -> Rules.split(role.path("rules"), "").stream())
                .toList();
    }

    static boolean isOperatorRole(JsonNode role) {
        return nameOf(role).startsWith(WellKnown.OPERATOR);
    }

    static String nameOf(JsonNode object) {
        return object.at("/metadata/name").asText();
    }
}
