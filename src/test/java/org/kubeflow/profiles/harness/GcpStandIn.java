package org.kubeflow.profiles.harness;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import io.vertx.core.http.HttpServerRequest;
import java.nio.file.Path;
import java.security.KeyPairGenerator;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Base64;
import java.util.Deque;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;

/** Google's token endpoint, and the IAM policies of service accounts as its documentation describes them. */
public final class GcpStandIn {
    public static final String POOL = "cluster-project.svc.id.goog";
    private static final String TOKEN = "stand-in-token";

    /** What happens to one write. */
    public enum Mishap {
        THROTTLED,
        UNAVAILABLE,
        RIVAL_WRITE,
        LOST_REPLY
    }

    public volatile int mostMembers = 1500;

    private final Map<String, ObjectNode> policies = new HashMap<>();
    private final Set<String> forbidden = new HashSet<>();
    private final Deque<Mishap> mishaps = new ArrayDeque<>();
    private final List<String> mistakes = new ArrayList<>();
    private final String url;
    private final Path key;
    private int etag;
    private int writes;

    public GcpStandIn(Cluster cluster) {
        url = Loopback.serve(cluster, this::answer);
        byte[] privateKey = Io.unchecked(() -> KeyPairGenerator.getInstance("RSA"))
                .generateKeyPair()
                .getPrivate()
                .getEncoded();
        key = Io.write(
                cluster.workspace().file("gcp-key.json"),
                Json.tree(Map.of(
                                "type",
                                "service_account",
                                "client_id",
                                "1",
                                "private_key_id",
                                "1",
                                "client_email",
                                "operator@cluster-project.iam.gserviceaccount.com",
                                "token_uri",
                                url + "/token",
                                "private_key",
                                "-----BEGIN PRIVATE KEY-----\n"
                                        + Base64.getMimeEncoder().encodeToString(privateKey)
                                        + "\n-----END PRIVATE KEY-----\n"))
                        .toString());
    }

    /** Points the operator here, and away from every metadata address. */
    public Operator serve(Operator operator) {
        return operator.env("GOOGLE_APPLICATION_CREDENTIALS", key.toString())
                .env("NO_GCE_CHECK", "true")
                .env("AWS_EC2_METADATA_DISABLED", "true")
                .set("plugins.gcp.endpoint", url)
                .set("plugins.gcp.workload-pool", POOL);
    }

    public synchronized void put(String account, JsonNode bindings) {
        ObjectNode policy = ((ObjectNode) Json.parse("{}")).put("etag", "etag-" + etag++);
        policies.put(account, bindings.isEmpty() ? policy : policy.set("bindings", bindings));
    }

    public synchronized void forbid(String account) {
        forbidden.add(account);
    }

    public synchronized JsonNode bindingsOf(String account) {
        return policies.get(account).path("bindings").deepCopy();
    }

    public synchronized void expect(Mishap... next) {
        mishaps.addAll(List.of(next));
    }

    public synchronized int writes() {
        return writes;
    }

    /** Writes that Google would accept, and that could destroy somebody else's. */
    public synchronized List<String> mistakes() {
        return List.copyOf(mistakes);
    }

    private synchronized void answer(HttpServerRequest request, String body) {
        String account = request.path().replaceAll(".*/|:[^:]*$", "");
        if (request.path().equals("/token")) {
            send(request, 200, Json.yaml("{access_token: %s, expires_in: 3600, token_type: Bearer}", TOKEN));
        } else if (!("Bearer " + TOKEN).equals(request.getHeader("Authorization"))) {
            refuse(request, 401, "UNAUTHENTICATED", "There is no valid token");
        } else if (forbidden.contains(account)) {
            refuse(request, 403, "PERMISSION_DENIED", "Permission denied");
        } else if (!policies.containsKey(account)) {
            refuse(request, 404, "NOT_FOUND", "Unknown service account");
        } else if (request.path().endsWith(":getIamPolicy")) {
            ObjectNode policy = policies.get(account).deepCopy();
            if (!"3".equals(request.getParam("options.requestedPolicyVersion"))) {
                policy.findParents("condition")
                        .forEach(binding -> ((ObjectNode) binding)
                                .put("role", binding.path("role").asText() + "_withcond_1")
                                .remove("condition"));
            }
            send(request, 200, policy);
        } else {
            write(request, account, Json.parse(body).path("policy"));
        }
    }

    private void write(HttpServerRequest request, String account, JsonNode policy) {
        Mishap mishap = mishaps.poll();
        if (mishap == Mishap.RIVAL_WRITE) {
            put(
                    account,
                    policies.get(account)
                            .withArrayProperty("bindings")
                            .add(Json.yaml("{role: roles/viewer, members: ['user:rival@example.test']}")));
        }
        if (!policy.has("etag") || policy.path("version").asInt() != 3) {
            mistakes.add("a write without an etag or version 3: " + policy);
        }
        List<JsonNode> members = policy.findValues("members");
        if (mishap == Mishap.THROTTLED) {
            refuse(request, 429, "RESOURCE_EXHAUSTED", "Quota exceeded");
        } else if (mishap == Mishap.UNAVAILABLE) {
            refuse(request, 503, "UNAVAILABLE", "The service is unavailable");
        } else if (!policy.path("etag").equals(policies.get(account).path("etag"))) {
            refuse(request, 409, "ABORTED", "There were concurrent policy changes");
        } else if (members.stream().anyMatch(JsonNode::isEmpty)
                || members.toString().replace(POOL, "").contains(".svc.id.goog")) {
            refuse(request, 400, "INVALID_ARGUMENT", "A binding is empty, or its Identity Pool does not exist");
        } else if (members.stream().mapToInt(JsonNode::size).sum() > mostMembers) {
            refuse(
                    request,
                    400,
                    "INVALID_ARGUMENT",
                    "The number of members in the policy is larger than the maximum allowed size");
        } else {
            writes++;
            for (JsonNode binding : policy.path("bindings")) {
                ((ObjectNode) binding)
                        .set(
                                "members",
                                Json.tree(binding.path("members")
                                        .valueStream()
                                        .map(JsonNode::asText)
                                        .distinct()
                                        .sorted()
                                        .toList()));
            }
            put(account, policy.path("bindings"));
            if (mishap == Mishap.LOST_REPLY) {
                request.connection().close();
            } else {
                send(request, 200, policies.get(account));
            }
        }
    }

    private static void refuse(HttpServerRequest request, int code, String status, String message) {
        send(request, code, Json.tree(Map.of("error", Map.of("code", code, "status", status, "message", message))));
    }

    private static void send(HttpServerRequest request, int code, JsonNode body) {
        request.response()
                .setStatusCode(code)
                .putHeader("Content-Type", Api.JSON)
                .end(body.toString());
    }
}
