package org.kubeflow.profiles.e2e;

import static org.assertj.core.api.Assertions.assertThat;
import static org.kubeflow.profiles.harness.Kind.CLAIM;
import static org.kubeflow.profiles.harness.Kind.CONFIG_MAP;
import static org.kubeflow.profiles.harness.Kind.NAMESPACE;

import java.util.List;
import java.util.stream.Stream;
import org.kubeflow.profiles.harness.Api;

/** A user's claim and notes in a namespace, known by their UIDs so that a lookalike does not pass for them. */
record UserData(Api api, String namespace, List<String> uids) {
    static UserData putIn(Api api, String namespace) {
        api.create(CONFIG_MAP, namespace + "/notes", "data: {todo: everything}");
        api.create(
                CLAIM,
                namespace + "/data",
                "spec: {accessModes: [ReadWriteOnce], resources: {requests: {storage: 1Gi}}}");
        return new UserData(api, namespace, livingUids(api, namespace));
    }

    void assertIntact() {
        assertThat(livingUids(api, namespace))
                .as("the data in " + namespace)
                .hasSize(3)
                .isEqualTo(uids);
    }

    private static List<String> livingUids(Api api, String namespace) {
        return Stream.of(
                        api.get(NAMESPACE, namespace),
                        api.get(CLAIM, namespace + "/data"),
                        api.get(CONFIG_MAP, namespace + "/notes"))
                .map(object -> object.path("metadata"))
                .filter(metadata -> metadata.has("uid") && !metadata.has("deletionTimestamp"))
                .map(metadata -> metadata.path("uid").asText())
                .toList();
    }
}
