package org.kubeflow.profiles.desired;

import java.util.Set;
import java.util.regex.Pattern;

/** The names that the operator, or Kubeflow's controller before it, gives to what a Profile's own spec asks for. */
public final class BuiltInNames {
    private static final Set<String> FIXED = Set.of(
            Members.OWNER_BINDING,
            Members.OWNER_POLICY,
            Accounts.EDITOR,
            Accounts.VIEWER,
            Limits.QUOTA,
            Limits.CEILING,
            Limits.LIMIT_RANGE);
    private static final Pattern DERIVED = Pattern.compile("profile:.*|.*-clusterrole-(admin|edit|view)(-\\w+)?");

    private BuiltInNames() {}

    public static boolean include(String name) {
        return FIXED.contains(name) || DERIVED.matcher(name).matches();
    }
}
