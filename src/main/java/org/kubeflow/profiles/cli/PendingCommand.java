package org.kubeflow.profiles.cli;

import com.fasterxml.jackson.databind.node.ObjectNode;
import jakarta.inject.Singleton;
import java.util.Comparator;
import org.kubeflow.profiles.api.Json;
import org.kubeflow.profiles.api.Kinds;
import org.kubeflow.profiles.api.WellKnown;
import org.kubeflow.profiles.cache.ResourceReader;
import org.kubeflow.profiles.plan.PendingDeletion;
import picocli.CommandLine.Command;

@Singleton
record PendingCommand(StoredObjects stored, ResourceReader reader) {

    @Command(
            name = "pending",
            description =
                    "Lists the namespaces whose Profiles were deleted, and that will follow when the deletion delay is over.",
            footer = "  ${ROOT-COMMAND-NAME} pending")
    static final class Options extends ActingOptions {
        @Override
        public Integer call() {
            return launchAsUser(PendingCommand.class, command -> command.run(formatOfRows()));
        }
    }

    private int run(Format format) {
        stored.requireCluster();
        ObjectNode report = Json.object();
        report.putArray("pending")
                .addAll(reader.list(Kinds.NAMESPACE, "", WellKnown.PROFILE, any -> true).stream()
                        .flatMap(namespace -> PendingDeletion.deadlineOf(namespace).stream()
                                .map(deadline -> Json.object()
                                        .put("namespace", namespace.name())
                                        .put("profile", namespace.label(WellKnown.PROFILE))
                                        .put("owner", namespace.annotation(WellKnown.OWNER))
                                        .put("deadline", deadline.toString())))
                        .sorted(Comparator.comparing(row -> row.path("deadline").asText()))
                        .toList());
        format.printRows(
                report, "pending", "No namespace waits for its deletion.", "namespace", "profile", "owner", "deadline");
        return Launcher.FINE;
    }
}
