package org.kubeflow.profiles.config;

import jakarta.enterprise.inject.Produces;
import jakarta.inject.Singleton;
import org.jspecify.annotations.Nullable;
import org.kubeflow.profiles.api.Kinds;
import org.kubeflow.profiles.kube.ApiServer;

/** The settings in force. An automatic preset is settled once, on first use, by asking the cluster. */
@Singleton
public class ActiveSettings {
    private final Settings configured;
    private final ApiServer server;
    private volatile @Nullable Settings settled;
    private @Nullable LabelsFile labelsFile;

    public ActiveSettings(Settings configured, ApiServer server) {
        this.configured = configured;
        this.server = server;
    }

    @Produces
    @Singleton
    static Settings configured(OperatorConfig config) {
        return Settings.of(config);
    }

    /** @throws ApiException when the cluster gives no answer; a guess could rebind every namespace to other roles */
    public Settings get() {
        Settings settings = settled;
        if (settings == null) {
            boolean kubeflow = configured.presetIsAuto()
                    && server.get(Kinds.CLUSTER_ROLE, "", Settings.KUBEFLOW_ADMIN_ROLE)
                            .isPresent();
            settings = kubeflow ? configured.onKubeflow() : configured;
            settled = settings;
        }
        return settings;
    }

    public synchronized LabelsFile labelsFile() {
        if (labelsFile == null) {
            labelsFile = new LabelsFile(get());
        }
        return labelsFile;
    }
}
