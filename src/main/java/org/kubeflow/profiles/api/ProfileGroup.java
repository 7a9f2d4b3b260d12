package org.kubeflow.profiles.api;

import com.fasterxml.jackson.databind.JsonNode;
import java.util.List;

/** A ProfileGroup, or one of OpenShift's Groups, as the operator reads it. */
public record ProfileGroup(String name, String groupName, List<String> members, boolean blocked) {

    /** Never fails, whatever is stored. */
    public static ProfileGroup read(JsonNode object) {
        String name = object.at("/metadata/name").asText();
        String groupName = object.at("/spec/groupName").asText("");
        JsonNode members = object.has("spec") ? object.at("/spec/members") : object.path("users");
        return new ProfileGroup(
                name,
                groupName.isEmpty() ? name : groupName,
                Json.strings(members).stream()
                        .filter(member -> !member.isBlank())
                        .distinct()
                        .sorted()
                        .toList(),
                object.at("/spec/blocked").asBoolean());
    }
}
