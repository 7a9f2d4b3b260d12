package org.kubeflow.profiles.desired;

import com.fasterxml.jackson.databind.node.ObjectNode;
import java.time.Instant;
import org.kubeflow.profiles.api.Kinds;
import org.kubeflow.profiles.api.Notice;
import org.kubeflow.profiles.api.ResourceKind;

/** What a lock or an expiry does to a namespace, and the warning before it. */
public final class Expiry {
    /** The quota that admits no pod. */
    public static final String QUOTA = "profile-no-new-pods";

    private Expiry() {}

    /** Whether a closed Profile loses this object. A service account's binding goes too, since its tokens may be anywhere. */
    public static boolean ends(ResourceKind kind, String name) {
        return kind.is(Kinds.ROLE_BINDING) && !name.startsWith("profile:scc:");
    }

    static void add(Inputs inputs, StateBuilder builder) {
        Lifetime lifetime = builder.membership.lifetime();
        builder.membership.expiries().forEach(builder::changesAt);
        if (lifetime.closed()) {
            builder.removeIf(resource -> ends(resource.kind(), resource.name()));
            ObjectNode quota = builder.newObject(Kinds.RESOURCE_QUOTA, QUOTA);
            quota.putObject("spec").putObject("hard").put("pods", "0");
            builder.add(Kinds.RESOURCE_QUOTA, quota);
        } else if (lifetime.expiresAt() != null) {
            Instant warning = lifetime.expiresAt().minus(inputs.settings().expiryWarning());
            builder.changesAt(warning);
            if (lifetime.hasPassed(warning)) {
                builder.notice(
                        Notice.Topic.EXPIRING,
                        "The Profile expires at " + lifetime.expiresAt()
                                + ". Everybody's access then ends and no new pod starts, unless an administrator extends it");
            }
        }
    }
}
