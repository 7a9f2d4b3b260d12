package org.kubeflow.profiles.cli;

import java.util.EnumSet;
import java.util.List;
import java.util.Set;
import org.kubeflow.profiles.api.Json;
import org.kubeflow.profiles.api.Marks;
import org.kubeflow.profiles.api.PermissionRule;
import org.kubeflow.profiles.api.Subject;
import org.kubeflow.profiles.api.SubjectKind;
import org.kubeflow.profiles.api.Syntax;
import org.kubeflow.profiles.config.Settings;
import org.kubeflow.profiles.preflight.Grants;
import org.kubeflow.profiles.preflight.OperatorNeeds;
import picocli.CommandLine.Command;
import picocli.CommandLine.Option;

@Command(
        name = "rbac",
        description = "Prints the least RBAC that the operator needs under the current settings. It needs no cluster.",
        footer = {
            "  PROFILE_OPERATOR_NAMESPACE_STRATEGY=pre-created ${ROOT-COMMAND-NAME} rbac | kubectl apply -f -",
            "  ${ROOT-COMMAND-NAME} rbac --scc-creation -o table"
        })
final class RbacCommand extends Subcommand {
    @Option(
            names = "--operator-namespace",
            paramLabel = "NAME",
            description = "Where the operator runs. Default: profile-operator.")
    String namespace = Marks.OPERATOR;

    @Option(
            names = "--service-account",
            paramLabel = "NAME",
            description = "The operator's account. Default: profile-operator.")
    String account = Marks.OPERATOR;

    @Option(names = "--scc-creation", description = "Adds the rights to make an SCC for a runAsUser.")
    boolean sccCreation;

    @Option(names = "--secret-copies", description = "Adds the rights to copy a class's Secrets.")
    boolean secretCopies;

    @Override
    public Integer call() {
        Format format = format(Format.YAML);
        if (!Syntax.isDnsLabel(namespace) || !Syntax.isDnsSubdomain(account)) {
            throw new CannotRun("--operator-namespace and --service-account must be " + Syntax.DNS_LABEL_RULE);
        }
        Set<OperatorNeeds.Extra> extras = EnumSet.noneOf(OperatorNeeds.Extra.class);
        if (sccCreation) {
            extras.add(OperatorNeeds.Extra.SCC_CREATION);
        }
        if (secretCopies) {
            extras.add(OperatorNeeds.Extra.SECRET_COPIES);
        }
        return launch(() -> {
            List<PermissionRule> rules = OperatorNeeds.rules(Launcher.service(Settings.class), extras, namespace);
            format.printObjects(
                    Grants.of(
                            rules, new Subject(SubjectKind.SERVICE_ACCOUNT, account, namespace, ""), policy -> account),
                    () -> Output.table(
                            Json.array().addAll(rules.stream().map(Json::tree).toList()),
                            "verbs",
                            "resources",
                            "apiGroups",
                            "namespace",
                            "resourceNames"));
            return Launcher.FINE;
        });
    }
}
