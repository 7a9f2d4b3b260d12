package org.kubeflow.profiles.cli;

import com.fasterxml.jackson.databind.node.ObjectNode;
import java.util.Objects;
import java.util.Optional;
import org.jspecify.annotations.Nullable;
import org.kubeflow.profiles.api.Json;
import org.kubeflow.profiles.api.Kinds;
import org.kubeflow.profiles.api.Marks;
import org.kubeflow.profiles.api.Profile;
import org.kubeflow.profiles.api.Subject;
import org.kubeflow.profiles.api.SubjectKind;
import org.kubeflow.profiles.api.Syntax;
import org.kubeflow.profiles.apply.Inventory;
import org.kubeflow.profiles.apply.Observed;
import org.kubeflow.profiles.apply.ProfileStore;
import org.kubeflow.profiles.config.Settings;
import org.kubeflow.profiles.controller.Finalization;
import org.kubeflow.profiles.namespaces.Ownership;
import org.kubeflow.profiles.platform.ApiException;
import org.kubeflow.profiles.platform.ApiServer;
import org.kubeflow.profiles.platform.Discovery;
import org.kubeflow.profiles.preflight.Grants;
import picocli.CommandLine.Command;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;

@Command(
        name = "import",
        description =
                "Creates a Profile for a namespace that exists, and gives the consent. The namespace's content stays.",
        footer = {
            "  ${ROOT-COMMAND-NAME} import legacy --owner ada@example.test",
            "  ${ROOT-COMMAND-NAME} import legacy --owner vision-team --owner-kind Group --name vision --dry-run"
        })
final class ImportCommand extends ActingCommand {
    private static final int ATTEMPTS = 5;

    @Parameters(paramLabel = "NAMESPACE", description = "The namespace to import.")
    String namespace = "";

    @Option(
            names = "--owner",
            required = true,
            paramLabel = "NAME",
            description = "The owner. A service account is system:serviceaccount:NAMESPACE:NAME.")
    String owner = "";

    @Option(names = "--owner-kind", paramLabel = "KIND", description = "User, the default, or Group.")
    String ownerKind = SubjectKind.USER.text();

    @Option(names = "--name", paramLabel = "NAME", description = "The Profile's name. Default: the namespace's.")
    @Nullable
    String name;

    @Option(names = "--class", paramLabel = "NAME", description = "The Profile's class.")
    @Nullable
    String className;

    @Option(names = "--dry-run", description = "Prints the Profile and the consent, and writes nothing.")
    boolean dryRun;

    @Override
    public Integer call() {
        Format format = format(dryRun ? Format.YAML : Format.TABLE);
        ObjectNode wanted = wantedProfile();
        return launchAsUser(() -> {
            ApiServer server = Launcher.service(ApiServer.class);
            if (!Launcher.service(Discovery.class).serves(Kinds.PROFILE)) {
                throw new CannotRun("The cluster has no Profile CRD; install the operator first");
            }
            Observed live = importable();
            Optional<Profile> begun = begun(Profile.read(wanted), live);
            if (dryRun) {
                printDryRun(wanted, format);
                return Launcher.FINE;
            }
            // A caller who may not give the consent learns so before there is a Profile.
            server.rehearsePatch(Kinds.NAMESPACE, "", namespace, consentPatch(profileName()));
            Profile profile = begun.orElseGet(() -> Profile.read(server.create(Kinds.PROFILE, wanted)));
            consent(server, profile, begun.isEmpty());
            format.print(
                    Json.object()
                            .put("profile", profile.name())
                            .put("uid", profile.uid())
                            .put("namespace", namespace),
                    () -> Output.line("Profile " + profile.name() + " has consent to import namespace " + namespace
                            + ". To wait for the operator: kubectl wait --for=condition=Ready profile/"
                            + profile.name()));
            return Launcher.FINE;
        });
    }

    private String profileName() {
        return Objects.requireNonNullElse(name, namespace);
    }

    private ObjectNode wantedProfile() {
        if (!Syntax.isDnsLabel(namespace) || !Syntax.isDnsLabel(profileName())) {
            throw new CannotRun("The names of the namespace and the Profile must be " + Syntax.DNS_LABEL_RULE);
        }
        boolean group = ownerKind.equalsIgnoreCase(SubjectKind.GROUP.text());
        if (owner.isBlank() || !(group || ownerKind.equalsIgnoreCase(SubjectKind.USER.text()))) {
            throw new CannotRun(
                    "--owner needs a name, and --owner-kind is User or Group. Name a service account as system:serviceaccount:NAMESPACE:NAME");
        }
        ObjectNode profile = Kinds.PROFILE.newObject("", profileName());
        profile.withObjectProperty("metadata").putObject("annotations").put(Marks.IMPORT_FROM, namespace);
        ObjectNode spec = profile.putObject("spec");
        spec.set("owner", Json.tree(group ? new Subject(SubjectKind.GROUP, owner, "", "") : Grants.subjectOf(owner)));
        Optional.ofNullable(className).ifPresent(given -> spec.put("className", given));
        return profile;
    }

    private Observed importable() {
        ApiServer server = Launcher.service(ApiServer.class);
        var ownership = new Ownership(
                Launcher.service(Settings.class).namespaces(),
                server.ownNamespace(),
                each -> Optional.empty(),
                () -> "");
        if (ownership.reserved(namespace)) {
            throw new CannotRun("Namespace " + namespace + " is reserved, and no Profile can have it"
                    + (namespace.equals(server.ownNamespace()) && !namespace.equals("default")
                            ? ". It was taken for the operator's own; if it is not, give --operator-namespace"
                            : ""));
        }
        Observed live = Launcher.service(Inventory.class)
                .fresh(Kinds.NAMESPACE, "", namespace)
                .orElseThrow(() ->
                        new CannotRun("Namespace " + namespace + " does not exist; for a new one, apply a Profile"));
        if (live.deleting()) {
            throw new CannotRun("Namespace " + namespace + " is being deleted, and cannot be imported");
        }
        loadProfiles();
        for (Profile other : storedProfiles()) {
            String consent = live.annotation(Marks.IMPORT);
            if (!other.name().equals(profileName())
                    && (Ownership.provablyOurs(other, live)
                            || consent.equals(other.uid())
                            || consent.equals(other.name()))) {
                throw new CannotRun("Namespace " + namespace + " belongs to Profile " + other.name()
                        + "; free it with: profile-operator release " + other.name());
            }
        }
        return live;
    }

    /** The Profile of an earlier run. Consent goes to no other that exists, since somebody else may have written it. */
    private Optional<Profile> begun(Profile wanted, Observed live) {
        Optional<Profile> existing = Launcher.service(ProfileStore.class).latest(wanted.name());
        existing.filter(profile -> profile.deleting()
                        || !profile.spec().equals(wanted.spec())
                        || !(Ownership.provablyOurs(profile, live)
                                || (namespace.equals(profile.annotations().get(Marks.IMPORT_FROM))
                                        && profile.status().namespaceUID().isEmpty())))
                .ifPresent(profile -> {
                    throw new CannotRun("Profile " + profile.name()
                            + " exists already; choose another name with --name, or see what it waits for with: kubectl describe profile "
                            + profile.name());
                });
        return existing;
    }

    private void consent(ApiServer server, Profile profile, boolean createdNow) {
        for (int attempt = 1; ; attempt++) {
            try {
                Observed live = importable();
                if (!Ownership.provablyOurs(profile, live)) {
                    ObjectNode patch = consentPatch(profile.uid());
                    patch.withObjectProperty("metadata").put("resourceVersion", live.version());
                    server.patch(Kinds.NAMESPACE, "", namespace, patch);
                }
                return;
            } catch (CannotRun lostTheRace) {
                if (createdNow) {
                    Launcher.service(Finalization.class).release(profile, false, change -> {});
                }
                throw lostTheRace;
            } catch (ApiException e) {
                if (!e.conflict() || attempt == ATTEMPTS) {
                    throw new CannotRun("Profile " + profile.name()
                            + " exists, but the consent may not; run this command again. " + e.getMessage());
                }
            }
        }
    }

    private static ObjectNode consentPatch(String consent) {
        ObjectNode patch = Json.object();
        patch.putObject("metadata").putObject("annotations").put(Marks.IMPORT, consent);
        return patch;
    }

    private void printDryRun(ObjectNode profile, Format format) {
        String consent = "kubectl annotate namespace " + namespace + " " + Marks.IMPORT + "=\"$(kubectl get profile "
                + profileName() + " -o jsonpath='{.metadata.uid}')\" --overwrite";
        if (format == Format.JSON) {
            Output.line(format.text(profile));
            Output.remark("Then give the consent: " + consent);
        } else {
            Output.line(Format.YAML.text(profile) + "\n# Then give the consent:\n# " + consent);
        }
    }
}
