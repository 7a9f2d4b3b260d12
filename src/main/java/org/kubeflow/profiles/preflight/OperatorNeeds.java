package org.kubeflow.profiles.preflight;

import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import org.kubeflow.profiles.api.Kinds;
import org.kubeflow.profiles.api.Marks;
import org.kubeflow.profiles.api.PermissionRule;
import org.kubeflow.profiles.api.Profile;
import org.kubeflow.profiles.api.ResourceKind;
import org.kubeflow.profiles.api.SccRequest;
import org.kubeflow.profiles.apply.Inventory;
import org.kubeflow.profiles.config.Settings;
import org.kubeflow.profiles.desired.Desired;
import org.kubeflow.profiles.desired.Inputs;
import org.kubeflow.profiles.desired.SccGrants;
import org.kubeflow.profiles.desired.Specimen;
import org.kubeflow.profiles.desired.Wanted;
import org.kubeflow.profiles.platform.ApiException;
import org.kubeflow.profiles.platform.Discovery;

/**
 * Everything that the operator does under given settings, as intents. The objects are those of a Profile that uses
 * every allowed feature, so the shipped roles follow the code that builds real ones.
 */
public final class OperatorNeeds {
    /** Rights that are granted only on request. */
    public enum Extra {
        SCC_CREATION,
        SECRET_COPIES
    }

    /** Which optional APIs count. */
    public record Apis(
            @Nullable ResourceKind authorizationPolicy,
            boolean classes,
            boolean sccs,
            boolean projects,
            boolean users,
            boolean serviceMonitors) {
        /** For manifests that must serve any cluster. */
        public static final Apis ALL = new Apis(Kinds.AUTHORIZATION_POLICY, true, true, true, true, true);

        public static Apis served(Discovery discovery) {
            return new Apis(
                    discovery.authorizationPolicy().orElse(null),
                    discovery.serves(Kinds.PROFILE_CLASS),
                    discovery.serves(Kinds.SCC),
                    mayServe(discovery, Kinds.PROJECT_REQUEST),
                    mayServe(discovery, Kinds.OPENSHIFT_USER),
                    discovery.serves(Kinds.SERVICE_MONITOR));
        }

        /** An aggregated API that gives no answer is there, only not now. */
        private static boolean mayServe(Discovery discovery, ResourceKind kind) {
            try {
                return discovery.serves(kind);
            } catch (ApiException e) {
                return true;
            }
        }
    }

    private OperatorNeeds() {}

    /** The least RBAC for these settings on any cluster. A rule with a namespace belongs in the operator's own. */
    public static List<PermissionRule> rules(Settings settings, Set<Extra> extras) {
        return rules(settings, extras, Marks.OPERATOR);
    }

    public static List<PermissionRule> rules(Settings settings, Set<Extra> extras, String ownNamespace) {
        return Rules.compact(Stream.of(settings, settings.onKubeflow())
                .flatMap(each -> Needs.of(
                        all(each, ownNamespace, Apis.ALL, extras), (apiVersion, kind) -> Optional.of(Kinds.PROFILE))
                        .fromScratch()
                        .stream())
                // RBAC has no patterns for names, and each UID has an SCC of its own.
                .map(right -> right.name().startsWith(SccRequest.GENERATED_PREFIX) ? right.forAnyName() : right)
                .map(right -> right.resource().equals(Kinds.EVENT.plural()) ? right.in("") : right)
                .toList());
    }

    /** What the operator cannot even begin without. */
    public static List<Intent> toBegin(Settings settings, String ownNamespace) {
        List<Intent> intents = new ArrayList<>(
                List.of(Intent.toWatch(Kinds.PROFILE), Intent.on(Kinds.CRD, "", Kinds.PROFILE_CRD, "get")));
        if (settings.presetIsAuto()) {
            intents.add(Intent.on(Kinds.CLUSTER_ROLE, "", Settings.KUBEFLOW_ADMIN_ROLE, "get"));
        }
        if (settings.leaderElection()) {
            intents.add(Intent.on(Kinds.LEASE, ownNamespace, Settings.LEASE, "get", "create", "patch"));
        }
        return intents;
    }

    /** The kinds that are watched whether or not any Profile exists. */
    public static List<ResourceKind> alwaysWatched(@Nullable ResourceKind authorizationPolicy, boolean classes) {
        List<ResourceKind> kinds = new ArrayList<>(List.of(Kinds.NAMESPACE));
        kinds.addAll(Inventory.basicKinds(authorizationPolicy));
        if (classes) {
            kinds.add(Kinds.PROFILE_CLASS);
        }
        return kinds;
    }

    /** The writes to a Profile itself: its finalizer, after a fresh read, and its status. */
    public static List<Intent> onProfiles() {
        return List.of(
                Intent.on(Kinds.PROFILE, "", "", "get", "patch"), Intent.on(status(Kinds.PROFILE), "", "", "patch"));
    }

    public static List<Intent> all(Settings settings, String ownNamespace, Apis apis, Set<Extra> extras) {
        List<Intent> intents = toBegin(settings, ownNamespace);
        alwaysWatched(apis.authorizationPolicy(), apis.classes()).forEach(kind -> intents.add(Intent.toWatch(kind)));
        intents.addAll(onProfiles());
        // Events about a cluster-scoped object live in "default".
        intents.add(Intent.on(Kinds.EVENT, "default", "", "create"));
        intents.addAll(onNamespaces(settings, apis));
        // To see whether another controller is at work.
        intents.add(Intent.on(Kinds.LEASE, "", Settings.LEASE, "list"));
        intents.add(Intent.on(Kinds.DEPLOYMENT, "", Settings.KUBEFLOW_DEPLOYMENT, "list"));
        if (settings.istio().policies() == Settings.IstioPolicies.NEVER && apis.authorizationPolicy() != null) {
            // To remove those that were made under another setting.
            intents.add(Intent.on(apis.authorizationPolicy(), "", "", "get", "patch", "delete"));
        }
        if (apis.classes()) {
            intents.add(Intent.on(status(Kinds.PROFILE_CLASS), "", "", "patch"));
        }
        if (settings.serviceMonitor() && apis.serviceMonitors()) {
            intents.add(Intent.on(Kinds.SERVICE, ownNamespace, Settings.METRICS_SERVICE, "get"));
            intents.add(Intent.on(Kinds.SERVICE_MONITOR, ownNamespace, Marks.OPERATOR, "get", "create"));
        }
        if (apis.sccs()) {
            settings.sccs()
                    .allowed()
                    .forEach(scc -> intents.add(
                            Intent.on(Kinds.CLUSTER_ROLE, "", SccGrants.BUILT_IN_ROLE_PREFIX + scc, "get")));
        }
        Profile specimen = Specimen.usingEverything(settings, extras.contains(Extra.SCC_CREATION));
        for (Set<String> sccsWithoutRole :
                List.of(Set.<String>of(), Set.copyOf(settings.sccs().allowed()))) {
            intents.addAll(inAnyNamespace(Desired.of(new Inputs(
                    specimen,
                    Specimen.NAME,
                    settings,
                    Map.of(),
                    null,
                    apis.authorizationPolicy(),
                    apis.sccs(),
                    sccsWithoutRole,
                    Inputs.NamespaceState.NEW))));
        }
        if (extras.contains(Extra.SECRET_COPIES)) {
            intents.addAll(inAnyNamespace(new Wanted(
                    Kinds.SECRET, Kinds.SECRET.newObject(Specimen.NAME, Specimen.NAME), Wanted.Clash.REPORT)));
        }
        return intents;
    }

    /** Watching and managing these objects in namespaces that are yet to be made. */
    public static List<Intent> inAnyNamespace(Desired desired) {
        List<Intent> intents = Intent.knownRoles(desired);
        Stream.concat(desired.shared().stream(), desired.objects().stream())
                .forEach(wanted -> intents.addAll(inAnyNamespace(wanted)));
        return intents;
    }

    private static List<Intent> inAnyNamespace(Wanted wanted) {
        return List.of(Intent.toWatch(wanted.kind()), Intent.toManage(wanted, false, false));
    }

    private static List<Intent> onNamespaces(Settings settings, Apis apis) {
        Settings.Strategy strategy = settings.namespaces().strategy();
        List<Intent> intents = new ArrayList<>(List.of(Intent.on(Kinds.NAMESPACE, "", "", "get", "patch")));
        if (strategy != Settings.Strategy.PRE_CREATED) {
            intents.add(Intent.on(Kinds.NAMESPACE, "", "", "delete"));
        }
        if (strategy == Settings.Strategy.PROJECT_REQUEST || (strategy == Settings.Strategy.AUTO && apis.projects())) {
            intents.add(Intent.on(Kinds.PROJECT_REQUEST, "", "", "create"));
        }
        if (strategy == Settings.Strategy.CREATE
                || (strategy == Settings.Strategy.AUTO && (!apis.projects() || apis.equals(Apis.ALL)))) {
            intents.add(Intent.on(Kinds.NAMESPACE, "", "", "create"));
        }
        if (apis.users()) {
            intents.add(Intent.on(Kinds.OPENSHIFT_USER, "", "", "get"));
        }
        return intents;
    }

    private static ResourceKind status(ResourceKind kind) {
        return new ResourceKind(
                kind.group(), kind.version(), kind.kind() + " status", kind.plural() + "/status", false);
    }
}
