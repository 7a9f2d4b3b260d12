package org.kubeflow.profiles.harness;

/** A request that passes the {@link FaultProxy}. The uri has the path and the query. */
public record Call(String method, String uri) {
    public String path() {
        return uri.split("\\?", 2)[0];
    }

    public boolean isWatch() {
        return uri.contains("watch=true");
    }

    /** Anything but a read, a review or leader election. */
    public boolean isWrite() {
        return !method.equals("GET") && !path().endsWith("reviews") && !isFor(Kind.LEASE);
    }

    /** Whether it is about that kind, and not merely inside a namespace. */
    public boolean isFor(Kind kind) {
        return path().matches("/(api|apis/[^/]+)/[^/]+(/namespaces/[^/]+)?/" + kind.plural() + "(/[^/]+(/status)?)?");
    }
}
