package org.kubeflow.profiles.cli;

import com.fasterxml.jackson.databind.node.ArrayNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import org.kubeflow.profiles.api.Json;
import org.kubeflow.profiles.api.Profile;
import org.kubeflow.profiles.apply.Outdated;
import org.kubeflow.profiles.apply.ProfileStore;
import org.kubeflow.profiles.controller.Finalization;
import org.kubeflow.profiles.platform.ApiException;
import org.kubeflow.profiles.scc.SccDemand;
import org.kubeflow.profiles.scc.SccSweeper;
import picocli.CommandLine.Command;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;

@Command(
        name = "release",
        description =
                "Deletes Profiles and keeps their namespaces with their content, whatever the deletion policy. It works with no operator running.",
        footer = {"  ${ROOT-COMMAND-NAME} release vision", "  ${ROOT-COMMAND-NAME} release --all --keep-objects"})
final class ReleaseCommand extends ActingCommand {
    @Parameters(paramLabel = "NAME", description = "The Profiles to release.")
    List<String> names = new ArrayList<>();

    @Option(names = "--all", description = "Releases every Profile.")
    boolean all;

    @Option(
            names = "--keep-objects",
            description = "Leaves access, accounts and quotas in place, and takes only the operator's marks off them.")
    boolean keepObjects;

    @Override
    public Integer call() {
        Format format = format(Format.TABLE);
        if (all != names.isEmpty()) {
            throw new CannotRun("Give either the names of Profiles or --all");
        }
        return launchAsUser(() -> {
            loadProfilesAndClasses();
            ObjectNode report = Json.object();
            ArrayNode released = report.putArray("released");
            ArrayNode failed = report.putArray("failed");
            List<Profile> chosen = chosen();
            chosen.forEach(this::requireReadable);
            for (Profile profile : chosen) {
                try {
                    ObjectNode row = release(profile);
                    released.add(row);
                    // A long run says at once what it has done, in case it is cut short.
                    say(
                            format,
                            "Profile " + profile.name() + " is deleted; "
                                    + row.path("result").asText());
                } catch (ApiException | Outdated e) {
                    failed.addObject().put("profile", profile.name()).put("error", e.getMessage());
                    Output.remark("Profile " + profile.name() + " is not released; mend the cause and run this again. "
                            + e.getMessage());
                }
            }
            ArrayNode swept = report.putArray("swept");
            loadProfiles();
            try {
                Launcher.service(SccSweeper.class)
                        .sweep(Launcher.service(SccDemand.class)::isAsked, all && !keepObjects, change -> {
                            swept.add(change.describe());
                            say(format, change.describe());
                        });
            } catch (ApiException e) {
                if (!e.deniedByRbac()) {
                    throw e;
                }
                Output.remark("Generated SCCs that are no longer used, if there are any, are left. Could not "
                        + e.getMessage());
            }
            format.print(report, () -> {
                if (released.isEmpty() && failed.isEmpty()) {
                    Output.line("There are no Profiles.");
                }
            });
            return failed.isEmpty() ? Launcher.FINE : Launcher.COULD_NOT_RUN;
        });
    }

    /** Every name is looked up first, so that a typing mistake releases nothing. */
    private List<Profile> chosen() {
        ProfileStore store = Launcher.service(ProfileStore.class);
        return all
                ? storedProfiles()
                : names.stream()
                        .distinct()
                        .map(name -> store.latest(name)
                                .orElseThrow(() -> new CannotRun("There is no Profile " + name
                                        + ", so nothing was released; see kubectl get profiles")))
                        .toList();
    }

    /** What cannot be seen would keep its owner reference, and the garbage collector would take it. */
    private void requireReadable(Profile profile) {
        try {
            Launcher.service(Finalization.class).requireReadable(profile, keepObjects);
        } catch (ApiException e) {
            throw new CannotRun("Nothing was released, since the objects of Profile " + profile.name()
                    + " cannot all be read. Could not " + e.getMessage());
        }
    }

    private ObjectNode release(Profile profile) {
        List<String> changes = new ArrayList<>();
        Optional<Finalization.Result> result = Launcher.service(Finalization.class)
                .release(profile, keepObjects, change -> changes.add(change.describe()));
        return Json.object()
                .put("profile", profile.name())
                .put("namespace", result.map(Finalization.Result::namespace).orElse(""))
                .put("result", result.map(Finalization.Result::describe).orElse("it had no namespace"))
                .set("changes", Json.array(changes));
    }

    private static void say(Format format, String text) {
        if (format == Format.TABLE) {
            Output.line(text);
        }
    }
}
