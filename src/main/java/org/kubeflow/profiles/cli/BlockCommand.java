package org.kubeflow.profiles.cli;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import jakarta.inject.Singleton;
import java.util.List;
import java.util.Optional;
import java.util.function.Predicate;
import org.kubeflow.profiles.api.Json;
import org.kubeflow.profiles.api.Kinds;
import org.kubeflow.profiles.api.ProfileGroup;
import org.kubeflow.profiles.api.SubjectKind;
import org.kubeflow.profiles.desired.ContentHash;
import org.kubeflow.profiles.kube.ApiServer;
import org.kubeflow.profiles.kube.Discovery;
import picocli.CommandLine.Command;
import picocli.CommandLine.Parameters;

/** {@code block} and {@code unblock}. A block is a ProfileGroup of one, which no sync from Git knows of or undoes. */
@Singleton
record BlockCommand(
        StoredObjects stored, ApiServer server, Discovery discovery, AccessCommand access, RunningOperator operator) {

    abstract static class Options extends ActingOptions {
        @Parameters(paramLabel = "USER", description = "The name, exactly as the cluster authenticates it.")
        String name = "";
    }

    @Command(
            name = "block",
            description = {
                "Ends all access that the operator gives to a user by name, in every Profile, even where Git still lists them.",
                "It then lists the access that it cannot end."
            },
            footer = "  ${ROOT-COMMAND-NAME} block ada@example.test")
    static final class Block extends Options {
        @Override
        public Integer call() {
            return launchAsUser(BlockCommand.class, command -> command.block(name, format(Format.TABLE)));
        }
    }

    @Command(
            name = "unblock",
            description = "Undoes block.",
            footer = "  ${ROOT-COMMAND-NAME} unblock ada@example.test")
    static final class Unblock extends Options {
        @Override
        public Integer call() {
            return launchAsUser(BlockCommand.class, command -> command.unblock(name, format(Format.TABLE)));
        }
    }

    private int block(String user, Format format) {
        ObjectNode group = Kinds.PROFILE_GROUP.newObject("", groupFor(user));
        group.putObject("spec").put("blocked", true).putArray("members").add(user);
        if (server.get(Kinds.PROFILE_GROUP, "", groupFor(user)).isPresent()) {
            server.patch(Kinds.PROFILE_GROUP, "", groupFor(user), group);
        } else {
            server.create(Kinds.PROFILE_GROUP, group);
        }
        Predicate<JsonNode> ours = row -> row.path("managedBy").asText().equals(AccessReport.BY_PROFILE);
        if (!operator.achieves(() -> rowsOf(user).stream().noneMatch(ours))) {
            Output.remark("The block is stored, but the operator has not yet taken all access away. Is it running?");
        }
        ObjectNode report = Json.object().put("name", user).put("blocked", true);
        report.putArray("remaining").addAll(rowsOf(user));
        report.putArray("groups")
                .addAll(access
                        .rows(
                                (kind, name) -> kind.equals(SubjectKind.GROUP.text())
                                        && !name.startsWith("system:serviceaccounts"),
                                "")
                        .stream()
                        .map(row -> row.put(
                                "member",
                                stored.groups()
                                                .snapshot()
                                                .membersOf(row.path("name").asText())
                                                .contains(user)
                                        ? "yes"
                                        : "unknown"))
                        .toList());
        format.print(report, () -> print(report));
        return Launcher.FINE;
    }

    private static void print(JsonNode report) {
        Output.line(Output.printable(report.path("name").asText()) + " is blocked.");
        if (!report.path("remaining").isEmpty()) {
            Output.line("\nThis access remains:");
            Output.table(report.path("remaining"), "profile", "namespace", "role", "through", "managedBy");
        }
        if (!report.path("groups").isEmpty()) {
            Output.line("\nThese groups have access too. Take the user out of them in the identity provider:");
            Output.table(report.path("groups"), "name", "member", "profile", "namespace", "role");
        }
    }

    private int unblock(String user, Format format) {
        Optional<JsonNode> block = server.get(Kinds.PROFILE_GROUP, "", groupFor(user));
        block.ifPresent(found -> server.delete(
                Kinds.PROFILE_GROUP,
                "",
                groupFor(user),
                found.at("/metadata/uid").asText()));
        List<String> others = server.list(Kinds.PROFILE_GROUP, "", "").stream()
                .map(ProfileGroup::read)
                .filter(group -> group.blocked() && group.members().contains(user))
                .map(ProfileGroup::name)
                .toList();
        format.print(
                Json.object()
                        .put("name", user)
                        .put("blocked", !others.isEmpty())
                        .set("blockedBy", Json.array(others)),
                () -> Output.line(Output.printable(user)
                        + (!others.isEmpty()
                                ? " is still blocked by ProfileGroup " + String.join(", ", others)
                                        + "; remove them there."
                                : block.isPresent() ? " is no longer blocked." : " was not blocked.")));
        return others.isEmpty() ? Launcher.FINE : Launcher.FINDINGS;
    }

    private List<ObjectNode> rowsOf(String user) {
        return access.rows((kind, name) -> name.equals(user) && !kind.equals(SubjectKind.GROUP.text()), user);
    }

    private String groupFor(String user) {
        stored.requireCluster();
        if (user.isBlank() || user.length() > 253) {
            throw new CommandException("A user's name has 1 to 253 characters");
        }
        if (!discovery.serves(Kinds.PROFILE_GROUP)) {
            throw new CommandException(
                    "The cluster has no ProfileGroup CRD; apply the one that comes with the operator");
        }
        return "blocked-" + ContentHash.brief(user);
    }
}
