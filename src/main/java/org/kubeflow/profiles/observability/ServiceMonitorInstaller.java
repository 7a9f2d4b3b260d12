package org.kubeflow.profiles.observability;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import jakarta.inject.Singleton;
import java.util.Optional;
import java.util.concurrent.TimeUnit;
import org.jboss.logging.Logger;
import org.kubeflow.profiles.api.Kinds;
import org.kubeflow.profiles.api.Marks;
import org.kubeflow.profiles.config.Settings;
import org.kubeflow.profiles.platform.ApiServer;
import org.kubeflow.profiles.platform.Discovery;

/** Makes the operator's own ServiceMonitor. In an OLM bundle it would fail the install wherever that API is absent. */
@Singleton
public class ServiceMonitorInstaller {
    private static final Logger LOG = Logger.getLogger(ServiceMonitorInstaller.class);
    private static final long RECHECK = TimeUnit.MINUTES.toNanos(10);

    private final Settings settings;
    private final ApiServer server;
    private final Discovery discovery;
    private long nextCheck = System.nanoTime();

    public ServiceMonitorInstaller(Settings settings, ApiServer server, Discovery discovery) {
        this.settings = settings;
        this.server = server;
        this.discovery = discovery;
    }

    /** One that exists is left as it is, so an administrator can tune it. */
    public void ensure() {
        if (!settings.serviceMonitor()
                || System.nanoTime() - nextCheck < 0
                || !discovery.serves(Kinds.SERVICE_MONITOR)) {
            return;
        }
        String namespace = server.ownNamespace();
        if (server.get(Kinds.SERVICE_MONITOR, namespace, Marks.OPERATOR).isEmpty()) {
            Optional<JsonNode> service = server.get(Kinds.SERVICE, namespace, Settings.METRICS_SERVICE);
            if (service.isEmpty()) {
                return;
            }
            server.create(
                    Kinds.SERVICE_MONITOR,
                    monitor(
                            namespace,
                            service.get().path("metadata").path("uid").asText()));
            LOG.infof("Created ServiceMonitor %s/%s", namespace, Marks.OPERATOR);
        }
        nextCheck = System.nanoTime() + RECHECK;
    }

    /** The Service owns it, so that it goes with the uninstall. */
    private static ObjectNode monitor(String namespace, String serviceUid) {
        ObjectNode monitor = Kinds.SERVICE_MONITOR.newObject(namespace, Marks.OPERATOR);
        ObjectNode metadata = monitor.withObjectProperty("metadata");
        metadata.putObject("labels")
                .put("app.kubernetes.io/name", Marks.OPERATOR)
                .put(Marks.MANAGED_BY, Marks.OPERATOR);
        metadata.putArray("ownerReferences")
                .addObject()
                .put("apiVersion", "v1")
                .put("kind", Kinds.SERVICE.kind())
                .put("name", Settings.METRICS_SERVICE)
                .put("uid", serviceUid);
        ObjectNode spec = monitor.putObject("spec");
        spec.putObject("selector").putObject("matchLabels").put("app.kubernetes.io/name", Marks.OPERATOR);
        spec.putArray("endpoints").addObject().put("port", "metrics").put("path", "/q/metrics");
        return monitor;
    }
}
