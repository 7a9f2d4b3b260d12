package org.kubeflow.profiles.cli;

import com.fasterxml.jackson.databind.node.ObjectNode;
import jakarta.inject.Singleton;
import java.util.Optional;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import org.kubeflow.profiles.api.Json;
import org.kubeflow.profiles.api.Kinds;
import org.kubeflow.profiles.api.SubjectKind;
import org.kubeflow.profiles.config.Settings;
import org.kubeflow.profiles.controller.ClusterViews;
import org.kubeflow.profiles.kube.ApiServer;
import org.kubeflow.profiles.kube.Discovery;
import org.kubeflow.profiles.plan.NamespaceResolver;
import org.kubeflow.profiles.plan.Placement;
import picocli.CommandLine.Command;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;

@Singleton
record AccessCommand(
        StoredObjects stored, ApiServer server, Discovery discovery, ClusterViews views, Settings settings) {
    @Command(
            name = "access",
            description = {
                "Lists everything that one user, group or service account holds in the namespaces of all Profiles.",
                "The cluster does not know who is in a group, so ask about a person's groups one by one."
            },
            footer = {
                "  ${ROOT-COMMAND-NAME} access ada@example.test",
                "  ${ROOT-COMMAND-NAME} access vision-team --kind Group -o json",
                "  ${ROOT-COMMAND-NAME} access system:serviceaccount:ci:deployer"
            })
    static final class Options extends ActingOptions {
        @Parameters(paramLabel = "NAME", description = "The name, exactly as the cluster authenticates it.")
        String name = "";

        @Option(names = "--kind", paramLabel = "KIND", description = "User or Group. Default: both.")
        @Nullable
        String kind;

        @Override
        public Integer call() {
            if (kind != null && !kind.matches("(?i)user|group")) {
                throw new CommandException(
                        "--kind is User or Group. Name a service account as system:serviceaccount:NAMESPACE:NAME");
            }
            return launchAsUser(AccessCommand.class, command -> command.run(this));
        }
    }

    int run(Options options) {
        Format format = options.format(Format.TABLE);
        var access = new AccessReport(options.name, options.kind, settings.istio());
        stored.loadProfiles()
                .forEach(profile -> access.addSpec(
                        profile,
                        profile.status().namespaceUID().isEmpty()
                                ? new NamespaceResolver(views.live())
                                        .held(profile)
                                        .map(Placement::name)
                                : Optional.of(profile.status().namespace())));
        Stream.of(Kinds.ROLE_BINDING, Kinds.CLUSTER_ROLE_BINDING)
                .forEach(kind -> server.forEach(kind, "", "", binding -> access.addBinding(kind, binding)));
        discovery
                .authorizationPolicy()
                .filter(policies -> access.isMeant(SubjectKind.USER.text(), options.name))
                .ifPresent(policies -> server.forEach(policies, "", "", access::addPolicy));

        ObjectNode report = Json.object().put("name", options.name);
        report.putArray("access").addAll(access.rows());
        format.print(report, () -> {
            if (access.rows().isEmpty()) {
                Output.line(options.name + " holds nothing in the namespace of any Profile.");
            } else {
                Output.table(report.path("access"), "profile", "namespace", "kind", "role", "through", "managedBy");
            }
        });
        return Launcher.FINE;
    }
}
