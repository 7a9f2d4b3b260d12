package org.kubeflow.profiles.bench;

import java.util.LinkedHashMap;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.TimeUnit;
import org.kubeflow.profiles.harness.Cluster;
import org.kubeflow.profiles.harness.Io;
import org.kubeflow.profiles.harness.Kind;
import org.kubeflow.profiles.harness.Profiles;

/** Times single actions, each from just before its request to the watch event that shows it done. */
final class Latencies implements AutoCloseable {
    private final Cluster cluster;
    private final String probe;
    private final Changes profiles;
    private final Changes bindings;
    private final Map<String, Samples> milliseconds = new LinkedHashMap<>();
    private int round;

    /** Makes a Profile of that name to act on. */
    Latencies(Cluster cluster, String probe) {
        this.cluster = cluster;
        this.probe = probe;
        new PlainClient(cluster.api()).createProfile(probe);
        new Profiles(cluster.api()).awaitReady(probe);
        profiles = new Changes(cluster, Kind.PROFILE, "");
        bindings = new Changes(cluster, Kind.ROLE_BINDING, probe);
    }

    void sampleEach() {
        String name = probe + "-" + round++;
        String owner = name + "@example.test";
        sample("new Profile", readyWithOwner(owner), () -> new PlainClient(cluster.api()).createProfile(name));
        sample(
                "owner change",
                readyWithOwner("next-" + owner),
                () -> new Profiles(cluster.api()).setOwner(probe, "next-" + owner));
        sample(
                "drift repair",
                bindings.expect(
                        1, binding -> binding.at("/metadata/name").asText().equals("default-viewer")),
                () -> cluster.api().delete(Kind.ROLE_BINDING, probe + "/default-viewer"));
    }

    void report(String situation) {
        milliseconds.forEach((action, samples) -> Report.row(
                action + ", " + situation,
                "median %.0f ms, slowest %.0f ms, of %d",
                samples.median(),
                samples.percentile(100),
                samples.size()));
    }

    private CompletableFuture<Long> readyWithOwner(String owner) {
        return profiles.expect(
                1, profile -> profile.at("/spec/owner/name").asText().equals(owner) && Profiles.isReady(profile));
    }

    private void sample(String action, CompletableFuture<Long> done, Runnable request) {
        long start = System.nanoTime();
        request.run();
        long end = Io.unchecked(() -> done.get(5, TimeUnit.MINUTES));
        milliseconds.computeIfAbsent(action, key -> new Samples()).add((end - start) / 1e6);
    }

    @Override
    public void close() {
        profiles.close();
        bindings.close();
    }
}
