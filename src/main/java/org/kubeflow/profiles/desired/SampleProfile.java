package org.kubeflow.profiles.desired;

import com.fasterxml.jackson.databind.node.ArrayNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import org.kubeflow.profiles.api.Json;
import org.kubeflow.profiles.api.Kinds;
import org.kubeflow.profiles.api.Profile;
import org.kubeflow.profiles.api.SubjectKind;
import org.kubeflow.profiles.config.Settings;

/** Made-up Profiles, whose objects show what real ones would need. */
public final class SampleProfile {
    public static final String NAME = "specimen";

    private SampleProfile() {}

    /** One that asks for nothing, so that only its class speaks. */
    public static Profile plain() {
        return withSpec(Json.object());
    }

    /** One that uses everything that the settings allow. */
    public static Profile usingEverything(Settings settings, boolean generatedScc) {
        ObjectNode spec = Json.object();
        spec.putObject("resourceQuotaSpec").putObject("hard").put("pods", "1");
        spec.putObject("limitRangeSpec").putArray("limits").addObject().put("type", "Container");
        spec.putArray("serviceAccounts")
                .addObject()
                .put("name", NAME)
                .set("clusterRoles", Json.array(settings.roles().allowed()));
        ArrayNode sccs = spec.putArray("securityContextConstraints");
        settings.sccs().allowed().forEach(name -> sccs.addObject().put("name", name));
        if (generatedScc) {
            sccs.addObject().put("runAsUser", settings.sccs().minUid());
        }
        return withSpec(spec);
    }

    private static Profile withSpec(ObjectNode spec) {
        ObjectNode profile = Kinds.PROFILE.newObject("", NAME);
        spec.putObject("owner").put("kind", SubjectKind.USER.text()).put("name", NAME);
        return Profile.read(profile.set("spec", spec));
    }
}
