package org.kubeflow.profiles.desired;

import com.fasterxml.jackson.databind.node.ObjectNode;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import org.jspecify.annotations.Nullable;
import org.kubeflow.profiles.api.Json;
import org.kubeflow.profiles.api.Kinds;
import org.kubeflow.profiles.api.LimitRangeSpec;
import org.kubeflow.profiles.api.Problem;
import org.kubeflow.profiles.api.QuotaSpec;
import org.kubeflow.profiles.api.Syntax;

/** The quota, the class's ceiling and the LimitRange. The Profile's values win over the class's, key by key. */
public final class Limits {
    static final String QUOTA = "kf-resource-quota";
    static final String CEILING = "profile-max-quota";
    static final String LIMIT_RANGE = "profile-limits";

    private Limits() {}

    static void add(Inputs inputs, Draft draft) {
        addQuota(inputs, draft);
        Map<String, String> ceiling = inputs.defaults().maxQuota();
        if (!ceiling.isEmpty()) {
            ObjectNode quota = draft.newObject(Kinds.RESOURCE_QUOTA, CEILING);
            put(quota.putObject("spec"), "hard", ceiling, inputs.inClass() + "spec.maxQuota", draft);
            draft.add(Kinds.RESOURCE_QUOTA, quota);
        }
        Map<String, ObjectNode> limits = new LinkedHashMap<>();
        merge(inputs.defaults().limitRangeSpec(), inputs.inClass() + "spec.limitRangeSpec", limits, draft);
        merge(inputs.profile().spec().limitRangeSpec(), "spec.limitRangeSpec", limits, draft);
        if (!limits.isEmpty()) {
            ObjectNode range = draft.newObject(Kinds.LIMIT_RANGE, LIMIT_RANGE);
            range.putObject("spec").putArray("limits").addAll(limits.values());
            draft.add(Kinds.LIMIT_RANGE, range);
        }
    }

    private static void addQuota(Inputs inputs, Draft draft) {
        QuotaSpec defaults = Objects.requireNonNullElse(inputs.defaults().resourceQuotaSpec(), QuotaSpec.NONE);
        QuotaSpec own = Objects.requireNonNullElse(inputs.profile().spec().resourceQuotaSpec(), QuotaSpec.NONE);
        if (defaults.hard().isEmpty() && own.hard().isEmpty()) {
            return;
        }
        ObjectNode quota = draft.newObject(Kinds.RESOURCE_QUOTA, QUOTA);
        ObjectNode spec = quota.putObject("spec");
        put(spec, "hard", defaults.hard(), inputs.inClass() + "spec.resourceQuotaSpec.hard", draft);
        put(spec, "hard", own.hard(), "spec.resourceQuotaSpec.hard", draft);
        for (QuotaSpec layer : List.of(defaults, own)) {
            if (!layer.scopes().isEmpty()) {
                spec.set("scopes", Json.array(layer.scopes()));
            }
            if (layer.scopeSelector() != null) {
                spec.set("scopeSelector", Json.tree(layer.scopeSelector()));
            }
        }
        draft.add(Kinds.RESOURCE_QUOTA, quota);
    }

    private static void merge(
            @Nullable LimitRangeSpec spec, String field, Map<String, ObjectNode> byType, Draft draft) {
        List<LimitRangeSpec.Limit> limits = spec == null ? List.of() : spec.limits();
        for (int i = 0; i < limits.size(); i++) {
            LimitRangeSpec.Limit limit = limits.get(i);
            ObjectNode merged =
                    byType.computeIfAbsent(limit.type(), type -> Json.object().put("type", type));
            String at = field + ".limits[" + i + "].";
            put(merged, "max", limit.max(), at + "max", draft);
            put(merged, "min", limit.min(), at + "min", draft);
            put(merged, "default", limit.defaultLimit(), at + "default", draft);
            put(merged, "defaultRequest", limit.defaultRequest(), at + "defaultRequest", draft);
            put(merged, "maxLimitRequestRatio", limit.maxLimitRequestRatio(), at + "maxLimitRequestRatio", draft);
        }
    }

    private static void put(ObjectNode parent, String key, Map<String, String> quantities, String field, Draft draft) {
        quantities.forEach((resource, amount) -> {
            if (Syntax.quantity(amount).filter(value -> value.signum() >= 0).isEmpty()) {
                draft.problems.add(Problem.invalid(
                        field + "[" + resource + "]",
                        "\"" + amount + "\" is not a quantity of zero or more, such as 2, 500m or 8Gi"));
            }
            parent.withObjectProperty(key).put(resource, amount);
        });
    }
}
