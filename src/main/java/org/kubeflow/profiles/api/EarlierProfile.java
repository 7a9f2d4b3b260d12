package org.kubeflow.profiles.api;

import java.util.Optional;

/** The Profile that held a namespace before the one that imports it. The latter names it in an annotation, as NAME/UID. */
public record EarlierProfile(String name, String uid) {
    public static Optional<EarlierProfile> of(Profile profile) {
        return Optional.ofNullable(profile.annotations().get(WellKnown.EARLIER_PROFILE))
                .map(text -> text.split("/", 2))
                .filter(parts -> parts.length == 2 && !parts[1].isEmpty())
                .map(parts -> new EarlierProfile(parts[0], parts[1]));
    }

    public String text() {
        return name + "/" + uid;
    }
}
