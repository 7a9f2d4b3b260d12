package org.kubeflow.profiles.preflight;

import java.util.Set;
import java.util.stream.Stream;
import org.kubeflow.profiles.api.ResourceKind;

/**
 * One thing that a caller may be allowed to do. An empty namespace means all of them, and an empty name any.
 *
 * @param resource with its subresource, as in {@code profiles/status}
 * @param url a non-resource URL, in place of all but the verb
 */
public record Permission(String verb, String group, String resource, String name, String namespace, String url) {
    public static Permission on(String verb, ResourceKind kind, String namespace, String name) {
        return new Permission(verb, kind.group(), kind.plural(), name, namespace, "");
    }

    Permission in(String otherNamespace) {
        return new Permission(verb, group, resource, name, url.isEmpty() ? otherNamespace : "", url);
    }

    public Permission forAnyName() {
        return new Permission(verb, group, resource, "", namespace, url);
    }

    /** Whether the same permission for any name, or in every namespace, is among these. */
    public boolean impliedBy(Set<Permission> others) {
        return Stream.of(forAnyName(), in(""), in("").forAnyName())
                .anyMatch(wider -> !wider.equals(this) && others.contains(wider));
    }

    public String describe() {
        if (!url.isEmpty()) {
            return verb + " " + url;
        }
        return verb + " " + resource + (group.isEmpty() ? "" : "." + group)
                + (name.isEmpty() ? "" : " \"" + name + "\"") + (namespace.isEmpty() ? "" : " in " + namespace);
    }
}
