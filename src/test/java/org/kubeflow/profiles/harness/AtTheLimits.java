package org.kubeflow.profiles.harness;

import java.util.List;
import java.util.Map;
import java.util.function.Function;
import java.util.stream.Collectors;
import java.util.stream.IntStream;

/** A Profile and its class with the longest lists that admission lets in, of all that makes objects or labels. */
public final class AtTheLimits {
    /** The name of both. */
    public static final String NAME = "largest";

    /** What the setting namespace.allowed-keys has to allow. */
    public static final String KEYS = "example.test/*";

    private AtTheLimits() {}

    /** Also makes the sources of its copies, and grants the operator the permissions for its content. */
    public static void createClass(Api api, Installation installation) {
        installation.grant(NAME, """
                rules: [{apiGroups: [""], resources: [configmaps], verbs: [get, list, watch, create, patch, delete]}]
                """);

        List<String> sources = many(32, i -> "copied-" + i);
        sources.forEach(name -> api.create(Kind.CONFIG_MAP, installation.namespace() + "/" + name, "data: {a: b}"));
        var spec = Map.of(
                "copies", many(32, i -> Map.of("kind", "ConfigMap", "name", sources.get(i))),
                "resources", many(64, i -> Json.yaml("""
                        object: {apiVersion: v1, kind: ConfigMap, metadata: {name: made-%d}, data: {for: "${owner}"}}
                        """, i)));
        var classes = new ProfileClasses(api);
        classes.create(NAME, Json.tree(spec).toString());
        classes.awaitReason(NAME, "Provisioned");
    }

    public static void createProfile(Api api) {
        Map<String, String> keys =
                many(64, i -> "example.test/key-" + i).stream().collect(Collectors.toMap(key -> key, key -> "value"));
        List<String> accounts = many(64, i -> "account-" + i);
        List<String> roles = List.of("profile-workspace-exec", "profile-workspace-view");
        var spec = Map.of(
                "className", NAME,
                "contributors", many(500, i -> Map.of("kind", "User", "name", i + "@example.test", "role", "edit")),
                "serviceAccounts", many(64, i -> Map.of("name", accounts.get(i), "clusterRoles", roles)),
                "securityContextConstraints", many(16, i -> Map.of("runAsUser", 1000 + i, "serviceAccounts", accounts)),
                "namespace", Map.of("labels", keys, "annotations", keys));
        new Profiles(api).create(NAME, "ada@example.test", Json.tree(spec).toString());
    }

    private static <T> List<T> many(int count, Function<Integer, T> each) {
        return IntStream.range(0, count).boxed().map(each).toList();
    }
}
