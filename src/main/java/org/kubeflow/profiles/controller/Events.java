package org.kubeflow.profiles.controller;

import com.fasterxml.jackson.databind.node.ObjectNode;
import jakarta.inject.Singleton;
import java.time.Instant;
import java.time.temporal.ChronoUnit;
import org.jboss.logging.Logger;
import org.kubeflow.profiles.api.Kinds;
import org.kubeflow.profiles.api.Marks;
import org.kubeflow.profiles.api.Profile;
import org.kubeflow.profiles.desired.ContentHash;
import org.kubeflow.profiles.platform.ApiException;
import org.kubeflow.profiles.platform.ApiServer;

/** Raises Events. Each has a name derived from what it says, so a retry or a restart does not say it twice. */
@Singleton
public class Events {
    private static final Logger LOG = Logger.getLogger(Events.class);
    private static final int LONGEST_MESSAGE = 1000;

    private final ApiServer server;

    public Events(ApiServer server) {
        this.server = server;
    }

    /** @param occasion tells this time from another with the same message */
    void raise(Profile profile, boolean warning, String reason, String message, String occasion) {
        String stem = profile.name().length() > 200 ? "profile" : profile.name();
        // Events about a cluster-scoped object live in "default".
        ObjectNode event = Kinds.EVENT.newObject(
                "default", stem + "." + ContentHash.brief(String.join("\n", profile.uid(), reason, message, occasion)));
        String now = Instant.now().truncatedTo(ChronoUnit.SECONDS).toString();
        event.put("type", warning ? "Warning" : "Normal")
                .put("reason", reason)
                .put(
                        "message",
                        message.length() > LONGEST_MESSAGE ? message.substring(0, LONGEST_MESSAGE) + "..." : message)
                .put("firstTimestamp", now)
                .put("lastTimestamp", now)
                .put("count", 1)
                .put("reportingComponent", Marks.OPERATOR);
        event.putObject("source").put("component", Marks.OPERATOR);
        event.putObject("involvedObject")
                .put("apiVersion", Kinds.PROFILE.apiVersion())
                .put("kind", Kinds.PROFILE.kind())
                .put("name", profile.name())
                .put("uid", profile.uid());
        try {
            server.create(Kinds.EVENT, event);
        } catch (ApiException e) {
            if (!e.conflict()) {
                LOG.warnf("Profile %s: could not %s", profile.name(), e.getMessage());
            }
        }
    }
}
