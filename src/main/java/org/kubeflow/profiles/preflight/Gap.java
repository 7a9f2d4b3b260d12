package org.kubeflow.profiles.preflight;

import java.util.Collection;
import java.util.List;
import java.util.stream.Collectors;
import org.kubeflow.profiles.api.PermissionRule;

/** A right that is missing, and what it is needed for. */
public record Gap(Right right, String why) {
    public static List<PermissionRule> asRules(Collection<Gap> gaps) {
        return Rules.compact(gaps.stream().map(Gap::right).toList());
    }

    public static String describe(Collection<Gap> gaps) {
        return gaps.stream().map(gap -> gap.right().describe()).distinct().collect(Collectors.joining(", "));
    }
}
