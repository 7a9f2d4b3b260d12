package org.kubeflow.profiles.cli;

import com.fasterxml.jackson.databind.node.ObjectNode;
import jakarta.inject.Singleton;
import java.util.Objects;
import java.util.Optional;
import org.jspecify.annotations.Nullable;
import org.kubeflow.profiles.api.ApiException;
import org.kubeflow.profiles.api.Json;
import org.kubeflow.profiles.api.Kinds;
import org.kubeflow.profiles.api.Profile;
import org.kubeflow.profiles.api.Subject;
import org.kubeflow.profiles.api.SubjectKind;
import org.kubeflow.profiles.api.Syntax;
import org.kubeflow.profiles.api.WellKnown;
import org.kubeflow.profiles.cache.ResourceReader;
import org.kubeflow.profiles.config.Settings;
import org.kubeflow.profiles.kube.ApiServer;
import org.kubeflow.profiles.kube.Discovery;
import org.kubeflow.profiles.plan.LiveResource;
import org.kubeflow.profiles.plan.NamespaceOwnership;
import org.kubeflow.profiles.preflight.Grants;
import picocli.CommandLine.Command;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;

@Singleton
record ImportCommand(
        StoredObjects stored,
        ApiServer server,
        Discovery discovery,
        ResourceReader reader,
        Settings settings,
        ReleaseCommand release) {
    private static final int ATTEMPTS = 5;

    @Command(
            name = "import",
            description =
                    "Creates a Profile for a namespace that exists, and gives the consent. The namespace's content stays.",
            footer = {
                "  ${ROOT-COMMAND-NAME} import legacy --owner ada@example.test",
                "  ${ROOT-COMMAND-NAME} import legacy --owner vision-team --owner-kind Group --name vision --dry-run"
            })
    static final class Options extends ActingOptions {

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
            ObjectNode profile = desiredProfile();
            return launchAsUser(ImportCommand.class, command -> command.run(this, profile));
        }

        private String profileName() {
            return Objects.requireNonNullElse(name, namespace);
        }

        private ObjectNode desiredProfile() {
            if (!Syntax.isDnsLabel(namespace) || !Syntax.isDnsLabel(profileName())) {
                throw new CommandException(
                        "The names of the namespace and the Profile must be " + Syntax.DNS_LABEL_RULE);
            }
            boolean group = ownerKind.equalsIgnoreCase(SubjectKind.GROUP.text());
            if (owner.isBlank() || !(group || ownerKind.equalsIgnoreCase(SubjectKind.USER.text()))) {
                throw new CommandException(
                        "--owner needs a name, and --owner-kind is User or Group. Name a service account as system:serviceaccount:NAMESPACE:NAME");
            }
            ObjectNode profile = Kinds.PROFILE.newObject("", profileName());
            profile.withObjectProperty("metadata").putObject("annotations").put(WellKnown.IMPORT_FROM, namespace);
            ObjectNode spec = profile.putObject("spec");
            spec.set(
                    "owner",
                    Json.tree(group ? new Subject(SubjectKind.GROUP, owner, "", "") : Grants.subjectOf(owner)));
            Optional.ofNullable(className).ifPresent(given -> spec.put("className", given));
            return profile;
        }
    }

    int run(Options options, ObjectNode resource) {
        Format format = options.format(options.dryRun ? Format.YAML : Format.TABLE);
        String namespace = options.namespace;
        stored.requireCluster();
        if (!discovery.serves(Kinds.PROFILE)) {
            throw new CommandException("The cluster has no Profile CRD; install the operator first");
        }
        LiveResource live = importable(namespace, options.profileName());
        Optional<Profile> begun = begun(Profile.read(resource), live);
        if (options.dryRun) {
            printDryRun(resource, namespace, format);
            return Launcher.FINE;
        }
        // A caller who may not give the consent learns so before there is a Profile.
        server.dryRunPatch(Kinds.NAMESPACE, "", namespace, consentPatch(options.profileName()));
        Profile profile = begun.orElseGet(() -> Profile.read(server.create(Kinds.PROFILE, resource)));
        consent(namespace, profile, begun.isEmpty());
        format.print(
                Json.object()
                        .put("profile", profile.name())
                        .put("uid", profile.uid())
                        .put("namespace", namespace),
                () -> Output.line("Profile " + profile.name() + " has consent to import namespace " + namespace
                        + ". To wait for the operator: kubectl wait --for=condition=Ready profile/"
                        + profile.name()));
        return Launcher.FINE;
    }

    private LiveResource importable(String namespace, String profileName) {
        if (NamespaceOwnership.reserved(namespace, settings.namespaces(), server.ownNamespace())) {
            throw new CommandException("Namespace " + namespace + " is reserved, and no Profile can have it"
                    + (namespace.equals(server.ownNamespace()) && !namespace.equals("default")
                            ? ". It was taken for the operator's own; if it is not, give --operator-namespace"
                            : ""));
        }
        LiveResource live = reader.fresh(Kinds.NAMESPACE, "", namespace)
                .orElseThrow(() -> new CommandException(
                        "Namespace " + namespace + " does not exist; for a new one, apply a Profile"));
        if (live.deleting()) {
            throw new CommandException("Namespace " + namespace + " is being deleted, and cannot be imported");
        }
        for (Profile other : stored.loadProfiles()) {
            String consent = live.annotation(WellKnown.IMPORT);
            if (!other.name().equals(profileName)
                    && (NamespaceOwnership.provablyOurs(other, live)
                            || consent.equals(other.uid())
                            || consent.equals(other.name()))) {
                throw new CommandException("Namespace " + namespace + " belongs to Profile " + other.name()
                        + "; free it with: profile-operator release " + other.name());
            }
        }
        return live;
    }

    /** The Profile of an earlier run. Consent goes to no other that exists, since somebody else may have written it. */
    private Optional<Profile> begun(Profile resource, LiveResource live) {
        Optional<Profile> existing = stored.store().latest(resource.name());
        existing.filter(profile -> profile.deleting()
                        || !profile.spec().equals(resource.spec())
                        || !(NamespaceOwnership.provablyOurs(profile, live)
                                || (live.name().equals(profile.annotations().get(WellKnown.IMPORT_FROM))
                                        && profile.status().namespaceUID().isEmpty())))
                .ifPresent(profile -> {
                    throw new CommandException("Profile " + profile.name()
                            + " exists already; choose another name with --name, or see what it waits for with: kubectl describe profile "
                            + profile.name());
                });
        return existing;
    }

    private void consent(String namespace, Profile profile, boolean createdNow) {
        for (int attempt = 1; ; attempt++) {
            try {
                LiveResource live = importable(namespace, profile.name());
                if (!NamespaceOwnership.provablyOurs(profile, live)) {
                    ObjectNode patch = consentPatch(profile.uid());
                    patch.withObjectProperty("metadata").put("resourceVersion", live.version());
                    server.patch(Kinds.NAMESPACE, "", namespace, patch);
                }
                return;
            } catch (CommandException lostTheRace) {
                if (createdNow) {
                    release.release(release.plan(profile, false));
                }
                throw lostTheRace;
            } catch (ApiException e) {
                if (!e.conflict() || attempt == ATTEMPTS) {
                    throw new CommandException("Profile " + profile.name()
                            + " exists, but the consent may not; run this command again. " + e.getMessage());
                }
            }
        }
    }

    private static ObjectNode consentPatch(String consent) {
        ObjectNode patch = Json.object();
        patch.putObject("metadata").putObject("annotations").put(WellKnown.IMPORT, consent);
        return patch;
    }

    private static void printDryRun(ObjectNode profile, String namespace, Format format) {
        String consent =
                "kubectl annotate namespace " + namespace + " " + WellKnown.IMPORT + "=\"$(kubectl get profile "
                        + profile.at("/metadata/name").asText() + " -o jsonpath='{.metadata.uid}')\" --overwrite";
        if (format == Format.JSON) {
            Output.line(format.text(profile));
            Output.remark("Then give the consent: " + consent);
        } else {
            Output.line(Format.YAML.text(profile) + "\n# Then give the consent:\n# " + consent);
        }
    }
}
