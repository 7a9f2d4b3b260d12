package org.kubeflow.profiles.preflight;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ArrayNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import io.micrometer.core.instrument.Counter;
import io.micrometer.core.instrument.MeterRegistry;
import jakarta.inject.Singleton;
import java.util.HashMap;
import java.util.Map;
import java.util.concurrent.TimeUnit;
import java.util.function.Function;
import java.util.stream.Stream;
import org.kubeflow.profiles.api.Json;
import org.kubeflow.profiles.platform.ApiException;
import org.kubeflow.profiles.platform.ApiServer;
import org.kubeflow.profiles.platform.Traffic;

/**
 * Asks the server what the caller may do, and shares the answers. One rules review usually answers everything; where
 * it is incomplete or says no, access reviews decide. A failed review throws: it is never a "no".
 */
@Singleton
public class Reviews {
    private static final String GROUP = "authorization.k8s.io";
    /** No namespace can have this name, so the rules listed for it are exactly the cluster-wide ones. */
    private static final String NOWHERE = "cluster.wide";

    private static final long SHORT_LIFE = TimeUnit.SECONDS.toNanos(10);
    private static final long LONG_LIFE = TimeUnit.SECONDS.toNanos(60);
    /** A burst of Profiles shares one rules review. After a pause it is worth one request to be sure. */
    private static final long PAUSE = TimeUnit.SECONDS.toNanos(2);

    private final ApiServer server;
    private final Traffic traffic;
    private final Counter made;
    private final Counter saved;
    private final Map<String, Held> held = new HashMap<>();
    private final Map<Right, Verdict> verdicts = new HashMap<>();
    private long refusalsSeen;
    private long lastAsked = System.nanoTime();

    /** The rules that RBAC gives the caller. They are all that the caller has, unless a webhook authorizer has a say. */
    record Held(JsonNode rules, boolean complete, long expires) {}

    private record Verdict(boolean allowed, long expires) {}

    public Reviews(ApiServer server, Traffic traffic, MeterRegistry registry) {
        this.server = server;
        this.traffic = traffic;
        Function<String, Counter> counter = result -> Counter.builder("profile_operator.access.reviews")
                .description("Questions about rights: put to the server, or answered from earlier reviews.")
                .tag("result", result)
                .register(registry);
        made = counter.apply("made");
        saved = counter.apply("saved");
    }

    synchronized boolean allowed(Right right) {
        double madeBefore = made.count();
        boolean allowed = decide(right);
        if (made.count() == madeBefore) {
            saved.increment();
        }
        return allowed;
    }

    private boolean decide(Right right) {
        Held everywhere = held("");
        if (everywhere.complete() && Rules.cover(everywhere.rules(), right)) {
            return true;
        }
        // The cluster-wide form first, since its answer serves every Profile.
        if (review(right.in(""), everywhere.complete())) {
            return true;
        }
        if (right.namespace().isEmpty()) {
            return false;
        }
        return everywhere.complete() ? Rules.cover(held(right.namespace()).rules(), right) : review(right, false);
    }

    synchronized Held held(String namespace) {
        expire();
        return held.computeIfAbsent(namespace, key -> {
            made.increment();
            JsonNode status = server.review(
                    GROUP, "SelfSubjectRulesReview", Json.object().put("namespace", key.isEmpty() ? NOWHERE : key));
            ArrayNode rules = Json.array();
            Stream.of("resourceRules", "nonResourceRules")
                    .forEach(list -> status.path(list).forEach(rules::add));
            return new Held(rules, !status.path("incomplete").asBoolean(), System.nanoTime() + SHORT_LIFE);
        });
    }

    public synchronized void forget() {
        held.clear();
        verdicts.clear();
    }

    private void expire() {
        long now = System.nanoTime();
        if (refusalsSeen != traffic.refusals()) {
            refusalsSeen = traffic.refusals();
            forget();
        }
        boolean paused = now - lastAsked > PAUSE;
        held.values().removeIf(rules -> paused || now - rules.expires() > 0);
        verdicts.values().removeIf(verdict -> now - verdict.expires() > 0);
        lastAsked = now;
    }

    private boolean review(Right right, boolean rulesComplete) {
        return verdicts.computeIfAbsent(right, key -> {
                    made.increment();
                    JsonNode status = server.review(GROUP, "SelfSubjectAccessReview", attributes(key));
                    boolean allowed = status.path("allowed").asBoolean();
                    String error = status.path("evaluationError").asText();
                    // RBAC reports a binding to a missing role here too, and its "no" still stands.
                    if (!allowed
                            && !status.path("denied").asBoolean()
                            && !error.isEmpty()
                            && !error.contains("not found")) {
                        throw new ApiException("review " + key.describe(), ApiException.NO_ANSWER, error);
                    }
                    return new Verdict(
                            allowed, System.nanoTime() + (allowed && !rulesComplete ? LONG_LIFE : SHORT_LIFE));
                })
                .allowed();
    }

    private static ObjectNode attributes(Right right) {
        ObjectNode spec = Json.object();
        if (right.url().isEmpty()) {
            String[] resource = right.resource().split("/", 2);
            spec.putObject("resourceAttributes")
                    .put("verb", right.verb())
                    .put("group", right.group())
                    .put("resource", resource[0])
                    .put("subresource", resource.length > 1 ? resource[1] : "")
                    .put("name", right.name())
                    .put("namespace", right.namespace());
        } else {
            spec.putObject("nonResourceAttributes").put("verb", right.verb()).put("path", right.url());
        }
        return spec;
    }
}
