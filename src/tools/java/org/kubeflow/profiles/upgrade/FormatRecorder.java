package org.kubeflow.profiles.upgrade;

import com.fasterxml.jackson.databind.node.ObjectNode;
import java.util.List;
import java.util.stream.Collectors;
import org.kubeflow.profiles.harness.Cluster;
import org.kubeflow.profiles.harness.Io;
import org.kubeflow.profiles.harness.Kind;
import org.kubeflow.profiles.harness.Operator;
import org.kubeflow.profiles.harness.ProfileClasses;
import org.kubeflow.profiles.harness.Profiles;

/** Records what the built program stores for upgrade/scenario.yaml, in the folder of a format version. */
public final class FormatRecorder {
    private FormatRecorder() {}

    public static void main(String[] arguments) {
        for (String preset : UpgradeScenario.PRESETS) {
            try (Cluster cluster = Cluster.start("format-" + preset)) {
                runScenario(cluster, preset);
                Io.write(
                        UpgradeScenario.FOLDER.resolve("format-" + arguments[0]).resolve(preset + ".jsonl"),
                        UpgradeScenario.stored(cluster.api()).stream()
                                .map(FormatRecorder::line)
                                .collect(Collectors.joining()));
            }
        }
    }

    private static void runScenario(Cluster cluster, String preset) {
        Operator operator = UpgradeScenario.install(cluster, preset).start();
        cluster.kubectl(
                "create", "-f", UpgradeScenario.FOLDER.resolve("scenario.yaml").toString());
        var profiles = new Profiles(cluster.api());
        cluster.api().names(Kind.PROFILE, "").forEach(profiles::awaitReady);
        profiles.edit("suspended", "suspend: true");
        profiles.awaitReady("suspended");
        profiles.delete("released");
        cluster.api().delete(Kind.PROFILE, "orphaned", "Orphan");
        cluster.api().awaitGone(Kind.PROFILE, "orphaned");
        new ProfileClasses(cluster.api()).awaitCounts("team", 1, 1);
        operator.stop();
    }

    private static String line(ObjectNode object) {
        object.withObject("/metadata").remove(List.of("resourceVersion", "creationTimestamp"));
        return object + "\n";
    }
}
