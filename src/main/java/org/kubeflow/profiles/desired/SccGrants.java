package org.kubeflow.profiles.desired;

import com.fasterxml.jackson.databind.node.ObjectNode;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.stream.Stream;
import org.kubeflow.profiles.api.Kinds;
import org.kubeflow.profiles.api.Notice;
import org.kubeflow.profiles.api.Problem;
import org.kubeflow.profiles.api.Reason;
import org.kubeflow.profiles.api.ResourceKind;
import org.kubeflow.profiles.api.SccRequest;
import org.kubeflow.profiles.api.Syntax;
import org.kubeflow.profiles.config.Settings;

/** Lets service accounts use an SCC, by a RoleBinding in the Profile's namespace and in no other way. */
public final class SccGrants {
    public static final String BUILT_IN_ROLE_PREFIX = "system:openshift:scc:";

    /** Before the SCC's name, in the name of the binding and of a Role of ours. */
    public static final String BINDING_PREFIX = "profile:scc:";

    private static final String ENFORCE = "pod-security.kubernetes.io/enforce";
    private static final List<String> LEVELS = List.of("restricted", "baseline", "privileged");
    /** The Pod Security level that admits what a built-in SCC allows, where that is above {@code restricted}. */
    private static final Map<String, String> LEVEL_NEEDED = Map.of(
            "restricted", "baseline",
            "nonroot", "baseline",
            "anyuid", "baseline",
            "nested-container", "baseline",
            "hostnetwork", "privileged",
            "hostnetwork-v2", "privileged",
            "hostaccess", "privileged",
            "hostmount-anyuid", "privileged",
            "hostmount-anyuid-v2", "privileged",
            "privileged", "privileged");

    private SccGrants() {}

    static void add(Inputs inputs, Draft draft) {
        for (List<Entry<SccRequest>> requests : Entry.grouped(
                inputs,
                "securityContextConstraints",
                inputs.defaults().securityContextConstraints(),
                inputs.profile().spec().securityContextConstraints(),
                SccRequest::sccName)) {
            Entry<SccRequest> first = requests.get(0);
            List<Problem> faults = requests.stream()
                    .flatMap(entry -> fault(
                            entry.value(), entry.field(), inputs.settings().sccs())
                            .stream())
                    .toList();
            if (!faults.isEmpty()) {
                draft.problems.addAll(faults);
                if (faults.stream().anyMatch(fault -> fault.reason() == Reason.NOT_ALLOWED)) {
                    draft.forbiddenBindings.add(BINDING_PREFIX + first.value().sccName());
                }
            } else if (inputs.sccServed()) {
                grant(first, accounts(requests), inputs, draft);
            } else {
                draft.notices.add(new Notice(
                        Notice.Topic.SCC_API_ABSENT,
                        "This cluster has no SecurityContextConstraints, so the request for "
                                + first.value().sccName() + " is skipped"));
            }
        }
    }

    private static Optional<Problem> fault(SccRequest request, String field, Settings.Sccs settings) {
        Long uid = request.runAsUser();
        if (request.name().isEmpty() == (uid == null)) {
            return Optional.of(Problem.invalid(field, "give either name or runAsUser"));
        }
        if (uid == null && !settings.allowed().contains(request.name())) {
            return Optional.of(Problem.notAllowed(
                    field + ".name", request.name() + " is not in the setting scc.allowed " + settings.allowed()));
        }
        if (uid != null && !settings.allowsUid(uid)) {
            return Optional.of(Problem.notAllowed(
                    field + ".runAsUser",
                    "UID " + uid + " is outside the setting scc.uid-range, " + settings.minUid() + "-"
                            + settings.maxUid()));
        }
        return request.serviceAccounts().stream()
                .filter(name -> !Syntax.isDnsSubdomain(name))
                .findFirst()
                .map(name -> Problem.invalid(
                        field + ".serviceAccounts", "\"" + name + "\" is not a valid ServiceAccount name"));
    }

    private static List<String> accounts(List<Entry<SccRequest>> requests) {
        return requests.stream()
                .map(entry -> entry.value().serviceAccounts())
                .flatMap(named -> named.isEmpty() ? Stream.of(Accounts.EDITOR) : named.stream())
                .distinct()
                .toList();
    }

    private static void grant(Entry<SccRequest> entry, List<String> accounts, Inputs inputs, Draft draft) {
        SccRequest request = entry.value();
        String scc = request.sccName();
        String name = BINDING_PREFIX + scc;
        ResourceKind roleKind = Kinds.CLUSTER_ROLE;
        String role = BUILT_IN_ROLE_PREFIX + scc;
        if (request.runAsUser() != null) {
            role = scc;
            draft.addShared(Kinds.SCC, UidScc.of(request.runAsUser()));
            draft.addShared(Kinds.CLUSTER_ROLE, useRole(draft.newObject(Kinds.CLUSTER_ROLE, role), scc));
        } else if (inputs.sccsWithoutRole().contains(scc)) {
            roleKind = Kinds.ROLE;
            role = name;
            entry.add(Kinds.ROLE, useRole(draft.newObject(Kinds.ROLE, role), scc), draft);
        }
        entry.add(
                Kinds.ROLE_BINDING,
                Bindings.of(
                        inputs.namespace(),
                        name,
                        roleKind,
                        role,
                        accounts.stream().map(Bindings::account).toList()),
                draft);
        warnOfPodSecurity(scc, inputs, draft);
    }

    private static void warnOfPodSecurity(String scc, Inputs inputs, Draft draft) {
        String enforced = draft.namespaceLabels.getOrDefault(
                ENFORCE, inputs.namespaceState().labels().getOrDefault(ENFORCE, ""));
        String needed = LEVEL_NEEDED.getOrDefault(scc, "restricted");
        if (LEVELS.contains(enforced) && LEVELS.indexOf(enforced) < LEVELS.indexOf(needed)) {
            draft.notices.add(new Notice(
                    Notice.Topic.POD_SECURITY_STRICTER,
                    "The namespace enforces Pod Security level " + enforced + ", which refuses some pods that SCC "
                            + scc + " allows; they need " + needed));
        }
    }

    /** Fills a Role or ClusterRole with the one rule that OpenShift's own SCC roles have. */
    public static ObjectNode useRole(ObjectNode role, String scc) {
        ObjectNode rule = role.putArray("rules").addObject();
        rule.putArray("apiGroups").add(Kinds.SCC.group());
        rule.putArray("resources").add(Kinds.SCC.plural());
        rule.putArray("resourceNames").add(scc);
        rule.putArray("verbs").add("use");
        return role;
    }
}
