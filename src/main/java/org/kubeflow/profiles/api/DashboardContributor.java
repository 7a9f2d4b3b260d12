package org.kubeflow.profiles.api;

import com.fasterxml.jackson.annotation.JsonPropertyDescription;
import io.fabric8.generator.annotation.Size;
import io.quarkus.runtime.annotations.RegisterForReflection;
import java.util.List;

/** A user who was added through Kubeflow's access API. They are recorded on the Namespace, since the spec may be Git's. */
@RegisterForReflection
public record DashboardContributor(
        @JsonPropertyDescription("The user's name.") @Size(max = 512)
        String name,

        @JsonPropertyDescription("admin, edit or view.") Contributor.Role role) {

    /** Together with those in the spec. */
    public static final int MOST = 500;

    /** Skips what somebody's edit has made unreadable. */
    public static List<DashboardContributor> read(String annotation) {
        return Json.parseArray(annotation)
                .filter(entry -> entry.path("name").asText().length() <= 512
                        && !entry.path("name").asText().isBlank())
                .flatMap(entry -> Contributor.Role.named(entry.path("role").asText())
                        .map(role -> new DashboardContributor(entry.path("name").asText(), role))
                        .stream())
                .distinct()
                .limit(MOST)
                .toList();
    }

    public static String write(List<DashboardContributor> contributors) {
        return Json.array()
                .addAll(contributors.stream().map(Json::tree).toList())
                .toString();
    }
}
