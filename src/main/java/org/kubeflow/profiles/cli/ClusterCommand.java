package org.kubeflow.profiles.cli;

import java.nio.file.Files;
import java.nio.file.Path;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import org.jspecify.annotations.Nullable;
import org.kubeflow.profiles.api.Kinds;
import org.kubeflow.profiles.api.Profile;
import org.kubeflow.profiles.api.Syntax;
import org.kubeflow.profiles.apply.ProfileStore;
import org.kubeflow.profiles.classes.ClassCatalog;
import org.kubeflow.profiles.platform.ApiClients;
import org.kubeflow.profiles.platform.ApiServer;
import org.kubeflow.profiles.platform.Discovery;
import org.kubeflow.profiles.preflight.Grants;
import picocli.CommandLine.Option;

/** A command that talks to a cluster. */
abstract class ClusterCommand extends Subcommand {
    @Option(names = "--kubeconfig", paramLabel = "FILE", description = "The kubeconfig, in place of KUBECONFIG.")
    @Nullable
    Path kubeconfig;

    @Option(
            names = "--context",
            paramLabel = "NAME",
            description = "The kubeconfig context, in place of the current one.")
    @Nullable
    String context;

    @Option(
            names = "--operator-namespace",
            paramLabel = "NAME",
            description =
                    "Where the operator runs. Default: the namespace of a service account given by --as, else that of the context.")
    @Nullable
    String operatorNamespace;

    /** The user that {@code --as} names. */
    abstract @Nullable String user();

    /** Runs a task whose requests are all made as {@link #user}. */
    int launchAsUser(Launcher.Task task) {
        Map<String, String> properties = connection();
        Optional.ofNullable(user()).ifPresent(name -> properties.put(ApiClients.ACT_AS, name));
        return connected(properties, task);
    }

    int launchAsCaller(Launcher.Task task) {
        return connected(connection(), task);
    }

    Optional<String> operatorNamespace() {
        if (operatorNamespace != null && !Syntax.isDnsLabel(operatorNamespace)) {
            throw new CannotRun("--operator-namespace must be " + Syntax.DNS_LABEL_RULE);
        }
        return Optional.ofNullable(operatorNamespace)
                .or(() -> Optional.ofNullable(user())
                        .map(name -> Grants.subjectOf(name).namespace())
                        .filter(namespace -> !namespace.isEmpty()));
    }

    private Map<String, String> connection() {
        Map<String, String> properties = new HashMap<>();
        if (Optional.ofNullable(user()).filter(String::isBlank).isPresent()) {
            throw new CannotRun("--as needs a user's name");
        }
        if (kubeconfig != null) {
            if (!Files.isRegularFile(kubeconfig) || !Files.isReadable(kubeconfig)) {
                throw new CannotRun("--kubeconfig: " + kubeconfig + " is not a file that you can read");
            }
            properties.put("kubeconfig", kubeconfig.toString());
        }
        Optional.ofNullable(context).ifPresent(name -> properties.put(ApiClients.CONTEXT, name));
        operatorNamespace().ifPresent(name -> properties.put("kubernetes.namespace", name));
        return properties;
    }

    private int connected(Map<String, String> properties, Launcher.Task task) {
        return launch(properties, () -> {
            // Without either, the client would guess at a server.
            if (Launcher.service(ApiServer.class).contextNamespace().isEmpty()
                    && System.getenv("KUBERNETES_SERVICE_HOST") == null) {
                throw new CannotRun(
                        "There is no kubeconfig with a current context; set KUBECONFIG, or give --kubeconfig and --context");
            }
            return task.run();
        });
    }

    /** Fills the stores that the operator would keep by watching. */
    static void loadProfilesAndClasses() {
        loadProfiles();
        Launcher.service(ClassCatalog.class).load(Launcher.service(ApiServer.class), Launcher.service(Discovery.class));
    }

    /** Before the CRD is installed there are none. */
    static ProfileStore loadProfiles() {
        ProfileStore store = Launcher.service(ProfileStore.class);
        if (Launcher.service(Discovery.class).serves(Kinds.PROFILE)) {
            store.load(Launcher.service(ApiServer.class));
        }
        return store;
    }

    static List<Profile> storedProfiles() {
        ProfileStore store = Launcher.service(ProfileStore.class);
        return store.keySet()
                .sorted()
                .flatMap(name -> store.latest(name).stream())
                .toList();
    }
}
