package org.kubeflow.profiles.preflight;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import jakarta.inject.Singleton;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import org.kubeflow.profiles.api.Marks;
import org.kubeflow.profiles.api.ResourceKind;
import org.kubeflow.profiles.platform.ApiException;
import org.kubeflow.profiles.platform.ApiServer;
import org.kubeflow.profiles.platform.Discovery;

/** Names every right that the caller lacks for a batch of writes, before any of them is made. */
@Singleton
public class Preflight {
    private final Reviews reviews;
    private final ApiServer server;
    private final Discovery discovery;

    public Preflight(Reviews reviews, ApiServer server, Discovery discovery) {
        this.reviews = reviews;
        this.server = server;
        this.discovery = discovery;
    }

    /** @throws ApiException when the answer is unknown; try again */
    public List<Gap> missing(List<Intent> batch) {
        Needs needs = Needs.of(batch, discovery::find);
        Map<Right, Gap> gaps = new LinkedHashMap<>();
        Set<Right> asked = new HashSet<>();
        needs.plain().stream()
                .filter(need -> asked.add(need.right()) && !reviews.allowed(need.right()))
                .forEach(gap -> gaps.put(gap.right(), gap));
        Set<List<Object>> judged = new HashSet<>();
        needs.escalations().stream()
                // Five hundred contributors' bindings to one role are one question.
                .filter(escalation -> judged.add(List.of(
                        escalation.bypass(),
                        escalation.intent().namespace(),
                        Optional.ofNullable(escalation.granted()))))
                .flatMap(escalation -> unmet(escalation).stream())
                .forEach(gap -> gaps.putIfAbsent(gap.right(), gap));
        return List.copyOf(gaps.values());
    }

    private List<Gap> unmet(Escalation escalation) {
        List<Right> granted = escalation.granted();
        if (granted != null
                && notHeld(escalation, granted).isEmpty()
                && reviews.held("").complete()) {
            return List.of();
        }
        if (reviews.allowed(escalation.bypass())) {
            return List.of();
        }
        if (granted == null) {
            ResourceKind roleKind = Needs.roleKind(escalation.intent().object());
            String namespace = roleKind.namespaced() ? escalation.intent().namespace() : "";
            String name = escalation.bypass().name();
            if (!reviews.allowed(Right.on(
                    "get", roleKind, roleKind.namespaced() ? escalation.intent().scope() : "", name))) {
                return rehearse(escalation.intent()).orElse(false) ? List.of() : escalation.cure(List.of());
            }
            Optional<JsonNode> role = server.get(roleKind, namespace, name);
            if (role.isEmpty()) {
                return escalation.cure(List.of());
            }
            granted = Rules.split(role.get().path("rules"), escalation.intent().scope());
        }
        List<Right> lacking = notHeld(escalation, granted);
        // A binding cannot be rehearsed before the role that comes with it exists.
        boolean unsettled = !reviews.held("").complete() && !(escalation.binds() && escalation.granted() != null);
        boolean passes = unsettled ? rehearse(escalation.intent()).orElse(lacking.isEmpty()) : lacking.isEmpty();
        return passes ? List.of() : escalation.cure(lacking);
    }

    /** The granted rights that the caller lacks. Only RBAC's own rules count here, whatever a webhook would allow. */
    private List<Right> notHeld(Escalation escalation, List<Right> granted) {
        JsonNode everywhere = reviews.held("").rules();
        return granted.stream()
                .filter(right -> !Rules.cover(everywhere, right))
                .filter(right ->
                        !Rules.cover(reviews.held(escalation.intent().scope()).rules(), right))
                .toList();
    }

    /** Whether a dry run of the write gets past the escalation check; none when it cannot tell. */
    private Optional<Boolean> rehearse(Intent intent) {
        if (intent.kind().namespaced() && !intent.namespaceExists()) {
            return Optional.empty();
        }
        try {
            if (intent.exists()) {
                // A patch that changes nothing is exempt from the check.
                ObjectNode patch = intent.object().deepCopy();
                patch.putObject("metadata").putObject("annotations").put(Marks.PREFIX + "rehearsal", "true");
                server.rehearsePatch(intent.kind(), intent.namespace(), intent.name(), patch);
            } else {
                server.rehearseCreate(intent.kind(), intent.object());
            }
            return Optional.of(true);
        } catch (ApiException e) {
            if (e.code() == ApiException.NO_ANSWER || e.code() == 429 || e.code() >= 500) {
                throw e;
            }
            // The check comes before storage, where a taken name and an immutable roleRef are refused.
            if (e.conflict() || e.invalid()) {
                return Optional.of(true);
            }
            return e.escalationRefused() ? Optional.of(false) : Optional.empty();
        }
    }
}
