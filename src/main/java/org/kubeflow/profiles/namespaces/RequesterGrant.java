package org.kubeflow.profiles.namespaces;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ArrayNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import jakarta.inject.Singleton;
import java.util.function.Consumer;
import org.kubeflow.profiles.api.Kinds;
import org.kubeflow.profiles.api.Marks;
import org.kubeflow.profiles.apply.Change;
import org.kubeflow.profiles.apply.Difference;
import org.kubeflow.profiles.apply.Observed;
import org.kubeflow.profiles.apply.Writer;
import org.kubeflow.profiles.platform.ApiServer;

/** OpenShift's project template makes the requester admin of the project. That is our account, which must not stay so. */
@Singleton
public class RequesterGrant {
    private final ApiServer server;
    private final Writer writer;

    public RequesterGrant(ApiServer server, Writer writer) {
        this.server = server;
        this.writer = writer;
    }

    public boolean wasMadeIn(Observed namespace) {
        String requester = namespace.annotation(Ownership.REQUESTER);
        return !requester.isEmpty() && requester.equals(server.whoAmI());
    }

    /** A binding that names others too loses only our account. */
    public void remove(Observed namespace, Consumer<Change> changes) {
        for (JsonNode binding : server.list(Kinds.ROLE_BINDING, namespace.name(), "!" + Marks.PROFILE)) {
            ObjectNode rest = binding.deepCopy();
            ArrayNode subjects = rest.withArrayProperty("subjects").removeIf(this::isOperator);
            Observed live = Observed.of(Kinds.ROLE_BINDING, binding);
            if (subjects.size() == binding.path("subjects").size()) {
                continue;
            }
            if (!subjects.isEmpty()) {
                changes.accept(new Change(Change.Action.UPDATED, writer.patch(live, Difference.ofBody(), rest)));
            } else if (writer.delete(live)) {
                changes.accept(new Change(Change.Action.DELETED, live));
            }
        }
    }

    private boolean isOperator(JsonNode subject) {
        String name = subject.path("name").asText();
        return switch (subject.path("kind").asText()) {
            case "User" -> server.whoAmI().equals(name);
            case "ServiceAccount" ->
                server.whoAmI()
                        .equals("system:serviceaccount:"
                                + subject.path("namespace").asText() + ":" + name);
            default -> false;
        };
    }
}
