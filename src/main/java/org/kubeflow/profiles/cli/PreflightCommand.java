package org.kubeflow.profiles.cli;

import com.fasterxml.jackson.databind.node.ObjectNode;
import java.util.List;
import java.util.Optional;
import org.jspecify.annotations.Nullable;
import org.kubeflow.profiles.api.Json;
import org.kubeflow.profiles.api.Kinds;
import org.kubeflow.profiles.api.Profile;
import org.kubeflow.profiles.api.ProfileClass;
import org.kubeflow.profiles.apply.ProfileStore;
import org.kubeflow.profiles.classes.ClassCatalog;
import org.kubeflow.profiles.config.ActiveSettings;
import org.kubeflow.profiles.config.Settings;
import org.kubeflow.profiles.controller.Assessment;
import org.kubeflow.profiles.controller.Assessor;
import org.kubeflow.profiles.platform.ApiException;
import org.kubeflow.profiles.platform.ApiServer;
import org.kubeflow.profiles.platform.Discovery;
import org.kubeflow.profiles.preflight.Gap;
import org.kubeflow.profiles.preflight.Grants;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;

@Command(
        name = "preflight",
        description = {
            "Names every right that is missing, and writes nothing.",
            "With no files it checks the settings and every stored class and Profile. In files, a Profile or a class stands for what the operator would write for it, and any other object for itself. -o rbac prints the roles and bindings that close the gaps."
        },
        footer = {
            "  ${ROOT-COMMAND-NAME} preflight --as system:serviceaccount:profile-operator:profile-operator",
            "  ${ROOT-COMMAND-NAME} preflight -f class.yaml --as \"$OPERATOR\" -o rbac | kubectl apply -f -",
            "  kubectl kustomize app | ${ROOT-COMMAND-NAME} preflight -f - --as ada@example.test"
        })
final class PreflightCommand extends ClusterCommand {
    @Mixin
    FileOption files = new FileOption();

    @Option(names = "--as", paramLabel = "USER", description = "Whose rights to check, in place of your own.")
    @Nullable
    String user;

    @Option(
            names = {"-n", "--namespace"},
            paramLabel = "NAME",
            description = "For objects in the files that name no namespace. Default: that of the context.")
    @Nullable
    String namespace;

    private boolean complete = true;

    @Override
    @Nullable
    String user() {
        return user;
    }

    @Override
    public Integer call() {
        List<Manifest> manifests = files.read();
        return launchAsCaller(() -> {
            var check = new RightsCheck(user);
            String name = check.user();
            boolean forOperator = manifests.isEmpty() || manifests.stream().anyMatch(Manifest::isProfileOrClass);
            check.check(new ApplyIntents(
                            Launcher.service(ApiServer.class), Launcher.service(Discovery.class), defaultNamespace())
                    .of(manifests.stream()
                            .filter(manifest -> !manifest.isProfileOrClass())
                            .toList()));
            if (forOperator) {
                asFarAsReadable(() -> checkClassesAndProfiles(new Proposal(manifests), check));
            }
            if (manifests.isEmpty() || !complete) {
                check.checkSettings(settings());
            }
            if (!complete && check.gaps().isEmpty()) {
                return Launcher.COULD_NOT_RUN;
            }
            print(check, name);
            return check.gaps().isEmpty() ? Launcher.FINE : Launcher.FINDINGS;
        });
    }

    private void checkClassesAndProfiles(Proposal proposal, RightsCheck check) {
        loadProfilesAndClasses();
        ClassCatalog catalog = Launcher.service(ClassCatalog.class);
        for (ProfileClass each : files.isAbsent() ? catalog.all() : proposal.proposeClasses(catalog)) {
            check.checkClass(each).forEach(problem -> Output.remark("Not checked: " + proposal.locate("", problem)));
        }
        for (Profile profile :
                files.isAbsent() ? storedProfiles() : proposal.profiles(Launcher.service(ProfileStore.class))) {
            if (!profile.deleting()) {
                Assessment assessment = Launcher.service(Assessor.class).assess(profile);
                assessment
                        .problems()
                        .forEach(problem ->
                                Output.remark("Profile " + profile.name() + " would not be ready, whatever the rights: "
                                        + proposal.locate(profile.name(), problem)));
                check.checkProfile(assessment);
            }
        }
    }

    private Settings settings() {
        try {
            return Launcher.service(ActiveSettings.class).get();
        } catch (ApiException e) {
            noteUnreadable(e);
            return Launcher.service(Settings.class);
        }
    }

    private void asFarAsReadable(Runnable checks) {
        try {
            checks.run();
        } catch (ApiException e) {
            noteUnreadable(e);
        }
    }

    private void noteUnreadable(ApiException e) {
        if (!e.deniedByRbac()) {
            throw e;
        }
        complete = false;
        Output.remark(
                "The check is incomplete; for all of it, run it as an administrator, with --as. " + e.getMessage());
    }

    private String defaultNamespace() {
        return Optional.ofNullable(namespace)
                .or(() -> Launcher.service(ApiServer.class).contextNamespace())
                .filter(name -> !name.isEmpty())
                .orElse("default");
    }

    private void print(RightsCheck check, String name) {
        if (output == Format.RBAC) {
            Format.YAML.printObjects(Grants.closing(check.gaps(), name), () -> {});
            if (check.gaps().isEmpty()) {
                Output.remark(name + " has every right that is needed, so there is nothing to apply.");
            }
            if (check.gaps().stream()
                    .map(Gap::right)
                    .anyMatch(right ->
                            right.verb().equals("create") && right.resource().equals(Kinds.SCC.plural()))) {
                Output.remark(
                        "Whoever may create SCCs can make a privileged one. For the operator, install the scc component instead: its admission policies confine that right.");
            }
            return;
        }
        ObjectNode report = Json.object().put("user", name).put("complete", complete);
        report.set("missing", check.rows());
        format(Format.TABLE).print(report, () -> {
            if (check.gaps().isEmpty()) {
                Output.line(name + " has every right that is needed.");
            } else {
                RightsCheck.printTable(report.path("missing"));
                Output.remark(name + " lacks these rights. Add -o rbac for the roles and bindings that grant them.");
            }
        });
    }
}
