package org.kubeflow.profiles.config;

import java.util.List;

/** Kubeflow's access API. */
public record KfamSettings(
        boolean enabled, int port, List<String> clusterAdmins, boolean registration, int maxRegistrations) {

    static KfamSettings of(GivenSettings given) {
        OperatorConfig.Kfam config = given.config().kfam();
        return new KfamSettings(
                given.read(config.enabled()).flag(false),
                given.read(config.port()).number(8081, 1, 65_535),
                given.read(config.clusterAdmins()).list("", name -> true, "a user's name"),
                given.read(config.registration()).flag(false),
                given.read(config.maxRegistrations()).number(1000, 0, 1_000_000));
    }
}
