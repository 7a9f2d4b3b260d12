package org.kubeflow.profiles.kfam;

import io.vertx.core.MultiMap;
import io.vertx.core.buffer.Buffer;
import jakarta.inject.Singleton;
import java.nio.charset.StandardCharsets;
import java.util.Objects;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.function.Consumer;
import org.jboss.logging.Logger;
import org.kubeflow.profiles.api.ApiException;
import org.kubeflow.profiles.api.Json;
import org.kubeflow.profiles.apply.StaleReadException;
import org.kubeflow.profiles.config.Settings;

/** Kubeflow's routes, with the statuses and spellings that its dashboard relies on. */
@Singleton
record Routes(
        Settings settings,
        Authority authority,
        BindingLists lists,
        Contributors contributors,
        Registration registration) {
    static final String JSON = "application/json; charset=UTF-8";
    static final String TEXT = "text/plain; charset=UTF-8";

    private static final Logger LOG = Logger.getLogger(Routes.class);
    private static final int PART_CHARACTERS = 256 * 1024;
    private static final String PROFILES = "/kfam/v1/profiles";

    /** @param sendAhead sends the next part of a long answer, and waits until the client has taken it */
    record Request(
            String method, String path, MultiMap query, MultiMap headers, String body, Consumer<Buffer> sendAhead) {
        String parameter(String name) {
            return Objects.requireNonNullElse(query.get(name), "");
        }
    }

    record Reply(int status, String type, Buffer body) {
        static Reply json(String body) {
            return new Reply(200, JSON, Buffer.buffer(body));
        }

        /** Kubeflow calls these JSON too. As text, a browser cannot take a user's name in one for anything else. */
        static Reply error(int status, String sentence) {
            return new Reply(status, TEXT, Buffer.buffer(sentence));
        }
    }

    /** One of a few fixed words, for the metrics. */
    static String routeOf(String path) {
        return switch (path) {
            case "/kfam/" -> "index";
            case "/kfam/v1/role/clusteradmin" -> "clusteradmin";
            case "/kfam/v1/bindings" -> "bindings";
            case PROFILES -> "profiles";
            default -> path.matches(PROFILES + "/[^/]+") ? "profile" : "other";
        };
    }

    Reply answer(Request request) {
        String route = routeOf(request.path());
        int refused = route.equals("profile") ? 401 : 403;
        try {
            return dispatch(request.method() + " " + route, request);
        } catch (Refusal e) {
            return Reply.error(refused, String.valueOf(e.getMessage()));
        } catch (ApiException | StaleReadException e) {
            // The server's answer may quote the request, and so a user's name.
            LOG.warnf(
                    "kfam: the API server failed a request for %s %s (%s)",
                    request.method(),
                    route,
                    e instanceof ApiException failure ? "status " + failure.code() : "it keeps changing");
            return e instanceof ApiException failure && failure.refused()
                    ? Reply.error(refused, "The cluster refused this change; ask an administrator.")
                    : Reply.error(503, "The cluster did not answer; try again.");
        }
    }

    private Reply dispatch(String route, Request request) {
        switch (route) {
            case "GET index" -> {
                return new Reply(200, TEXT, Buffer.buffer("Hello World!"));
            }
            case "GET clusteradmin" -> {
                return Reply.json(String.valueOf(authority.isClusterAdmin(request.parameter("user"))));
            }
            case "GET bindings" -> {
                return list(request);
            }
            case "POST bindings" ->
                contributors.add(Binding.toAdd(RequestBody.parse(request.body())), callerOf(request));
            case "DELETE bindings" ->
                contributors.remove(Binding.read(RequestBody.parse(request.body())), callerOf(request));
            case "POST profiles" -> registration.create(RequestBody.parse(request.body()));
            case "DELETE profile" ->
                registration.delete(request.path().substring(PROFILES.length() + 1), callerOf(request));
            default -> {
                return route.endsWith(" other")
                        ? Reply.error(404, "There is no such route.")
                        : Reply.error(405, "This route does not take that method.");
            }
        }
        return Reply.json("");
    }

    /** The list is there even when it is empty. With the members of large groups it can be larger than the heap. */
    private Reply list(Request request) {
        var part = new StringBuilder("{\"bindings\":[");
        var first = new AtomicBoolean(true);
        lists.list(request.parameter("user"), request.parameter("namespace"), request.parameter("role"))
                .forEach(binding -> {
                    part.append(first.getAndSet(false) ? "" : ",")
                            .append(new String(Json.bytes(binding.toJson()), StandardCharsets.UTF_8));
                    if (part.length() > PART_CHARACTERS) {
                        request.sendAhead().accept(Buffer.buffer(part.toString()));
                        part.setLength(0);
                    }
                });
        return Reply.json(part.append("]}").toString());
    }

    private String callerOf(Request request) {
        return authority.callerIn(request.headers().getAll(settings.istio().useridHeader()));
    }
}
