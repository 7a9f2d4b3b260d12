package org.kubeflow.profiles.desired;

import java.util.Set;
import java.util.regex.Pattern;

/** The names that the operator, or Kubeflow's controller before it, gives to what a Profile's own spec asks for. */
public final class BuiltInNames {
    private static final Set<String> FIXED = Set.of(
            Members.OWNER_BINDING,
            Members.OWNER_POLICY,
            Members.GROUPS_POLICY,
            Expiry.QUOTA,
            Accounts.EDITOR,
            Accounts.VIEWER,
            Limits.QUOTA,
            Limits.CEILING,
            Limits.LIMIT_RANGE);
    private static final Pattern CONTRIBUTORS = Pattern.compile(".*-clusterrole-(admin|edit|view)(-\\w+)?");

    private BuiltInNames() {}

    public static boolean include(String name) {
        return isFixed(name) || name.startsWith("profile:") || isContributors(name);
    }

    public static boolean isFixed(String name) {
        return FIXED.contains(original(name));
    }

    /** The name without what tells it from that of an imported object. */
    public static String original(String name) {
        return name.endsWith(ImportedContent.SUFFIX)
                ? name.substring(0, name.length() - ImportedContent.SUFFIX.length())
                : name;
    }

    public static boolean isContributors(String name) {
        return !name.startsWith("profile:") && CONTRIBUTORS.matcher(name).matches();
    }
}
