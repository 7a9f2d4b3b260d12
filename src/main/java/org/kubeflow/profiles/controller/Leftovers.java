package org.kubeflow.profiles.controller;

import com.fasterxml.jackson.databind.JsonNode;
import jakarta.inject.Singleton;
import java.util.Collection;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.Collectors;
import org.kubeflow.profiles.api.Condition;
import org.kubeflow.profiles.api.Kinds;
import org.kubeflow.profiles.api.Marks;
import org.kubeflow.profiles.api.Notice;
import org.kubeflow.profiles.api.Profile;
import org.kubeflow.profiles.api.Syntax;
import org.kubeflow.profiles.apply.Change;
import org.kubeflow.profiles.config.ActiveSettings;
import org.kubeflow.profiles.desired.Accounts;
import org.kubeflow.profiles.desired.CloudIdentity;
import org.kubeflow.profiles.desired.Members;
import org.kubeflow.profiles.platform.ApiServer;

/** Finds access that outlives a change and is not ours to take away, so that somebody can be told. */
@Singleton
class Leftovers {

    private final ActiveSettings settings;
    private final ApiServer server;

    Leftovers(ActiveSettings settings, ApiServer server) {
        this.settings = settings;
        this.server = server;
    }

    void afterOwnerChange(Pass pass, String namespace, String formerOwner) {
        warnIfBound(pass, namespace, EventReason.FORMER_OWNER_STILL_BOUND, "owner", List.of(formerOwner));
    }

    void afterContributorsLeft(Pass pass, Assessment assessment) {
        Set<String> removed = pass.changes.stream()
                .filter(change -> change.action() == Change.Action.DELETED
                        && change.kind().is(Kinds.ROLE_BINDING))
                .map(Change::name)
                .filter(name -> !name.equals(Members.OWNER_BINDING))
                .collect(Collectors.toSet());
        List<String> users = assessment.existing().stream()
                .filter(object -> object.kind().is(Kinds.ROLE_BINDING) && removed.contains(object.name()))
                .map(binding -> binding.annotation("user"))
                .filter(user -> !user.isEmpty() && !user.equals(pass.before.ownerName()))
                .filter(user -> pass.before.spec().contributors().stream()
                        .noneMatch(contributor -> contributor.subject().name().equals(user)))
                .distinct()
                .toList();
        if (!users.isEmpty()) {
            warnIfBound(
                    pass,
                    assessment.placement().name(),
                    EventReason.FORMER_CONTRIBUTOR_STILL_BOUND,
                    "contributor",
                    users);
        }
    }

    private void warnIfBound(Pass pass, String namespace, EventReason reason, String formerPart, List<String> users) {
        List<JsonNode> others = server.list(Kinds.ROLE_BINDING, namespace, "!" + Marks.PROFILE);
        for (String user : users) {
            List<String> bindings = others.stream()
                    .filter(binding -> binding.path("subjects")
                            .valueStream()
                            .anyMatch(subject -> subject.path("name").asText().equals(user)))
                    .map(binding -> binding.path("metadata").path("name").asText())
                    .toList();
            if (!bindings.isEmpty()) {
                pass.warnings.add(Map.entry(
                        reason,
                        "The former " + formerPart + " " + user
                                + " is still named in RoleBindings that the operator did not make: "
                                + String.join(", ", bindings) + ". To review them, run: profile-operator access "
                                + Syntax.shellWord(user)));
            }
        }
    }

    /** The identities that {@code default-editor} has lost, and whose trust an administrator was asked to set up. */
    void afterPluginChange(Pass pass, Assessment assessment) {
        String asked = pass.before
                .status()
                .condition(Notice.Topic.CLOUD_IAM_NOT_EDITED.conditionType())
                .map(Condition::message)
                .orElse("");
        if (asked.isEmpty()) {
            return;
        }
        List<String> wanted =
                identities(pass.before).stream().map(CloudIdentity::name).toList();
        assessment.existing().stream()
                .filter(object ->
                        object.kind().is(Kinds.SERVICE_ACCOUNT) && object.name().equals(Accounts.EDITOR))
                .forEach(account -> {
                    for (CloudIdentity.Provider provider : CloudIdentity.Provider.values()) {
                        String had = account.annotation(provider.annotation());
                        if (!had.isEmpty() && !wanted.contains(had) && asked.contains(" " + had + " ")) {
                            warn(pass, new CloudIdentity(provider, had, false), account.namespace());
                        }
                    }
                });
    }

    void afterDeletion(Pass pass, String namespace) {
        identities(pass.before).stream()
                .filter(identity -> !identity.annotateOnly())
                .forEach(identity -> warn(pass, identity, namespace));
    }

    private Collection<CloudIdentity> identities(Profile profile) {
        return CloudIdentity.of(profile, settings.get(), fault -> {});
    }

    private static void warn(Pass pass, CloudIdentity identity, String namespace) {
        pass.warnings.add(Map.entry(
                EventReason.CLOUD_IDENTITY_TO_REVOKE,
                "The operator does not edit cloud IAM: revoke the trust of " + identity.name() + " in "
                        + identity.subject(namespace)));
    }
}
