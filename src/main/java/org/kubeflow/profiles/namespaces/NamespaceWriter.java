package org.kubeflow.profiles.namespaces;

import jakarta.inject.Singleton;
import java.util.function.Consumer;
import org.kubeflow.profiles.api.Kinds;
import org.kubeflow.profiles.api.Marks;
import org.kubeflow.profiles.api.Profile;
import org.kubeflow.profiles.apply.Change;
import org.kubeflow.profiles.apply.Difference;
import org.kubeflow.profiles.apply.Inventory;
import org.kubeflow.profiles.apply.KeyEdit;
import org.kubeflow.profiles.apply.Observed;
import org.kubeflow.profiles.apply.Outdated;
import org.kubeflow.profiles.apply.Writer;
import org.kubeflow.profiles.platform.ApiException;
import org.kubeflow.profiles.platform.ApiServer;

/**
 * Makes, claims and updates a Namespace. It is created by POST and patched at a known version, so that a lost race
 * ends in {@link Outdated} and a new look at whose it is, never in a takeover.
 */
@Singleton
public class NamespaceWriter {
    private final ApiServer server;
    private final Inventory inventory;
    private final Writer writer;

    public NamespaceWriter(ApiServer server, Inventory inventory, Writer writer) {
        this.server = server;
        this.inventory = inventory;
        this.writer = writer;
    }

    public Observed ensure(WantedNamespace namespace, Consumer<Change> changes) {
        Observed live = namespace.placement().live();
        if (live != null) {
            if (!live.markedFor(namespace.profile().uid())) {
                writer.requireLiving(
                        namespace.profile().name(), namespace.profile().uid());
            }
            return update(namespace, live, changes);
        }
        try {
            Observed made = namespace.placement().standing() == Placement.Standing.TO_REQUEST
                    ? request(namespace)
                    : writer.create(namespace.wanted());
            changes.accept(new Change(Change.Action.CREATED, made));
            return made;
        } catch (ApiException e) {
            throw e.conflict()
                    ? new Outdated("Namespace " + namespace.placement().name())
                    : e;
        }
    }

    public Observed update(WantedNamespace namespace, Observed live, Consumer<Change> changes) {
        Difference difference = namespace.differenceFrom(live);
        if (difference.isEmpty()) {
            return live;
        }
        Observed updated = writer.patch(live, difference, namespace.wanted().object());
        changes.accept(new Change(Change.Action.UPDATED, updated));
        return updated;
    }

    /** Swaps Kubeflow's ownerReference for our marks and changes nothing else, for a Profile that is not provisioned. */
    public void putOutOfCollectorsReach(Profile profile, Placement placement, Observed live) {
        writer.edit(live, now -> {
            Difference difference = Difference.unreferencing(now);
            difference.labels().set().put(Marks.PROFILE, profile.name());
            difference.annotations().set().putAll(WantedNamespace.identity(profile, placement));
            return difference;
        });
    }

    /** Records the deletion policy and changes nothing else, for a Profile that is not provisioned. */
    public void recordRetention(WantedNamespace namespace, Observed live, boolean policyKnown) {
        KeyEdit record = namespace.retentionRecord(policyKnown);
        record.set().put(Marks.NAMESPACE_NAME, live.name());
        writer.edit(live, now -> Difference.ofAnnotations(record.neededOn(now.annotations())));
    }

    private Observed request(WantedNamespace namespace) {
        String name = namespace.placement().name();
        server.create(
                Kinds.PROJECT_REQUEST,
                Kinds.PROJECT_REQUEST
                        .newObject("", name)
                        .put("displayName", namespace.profile().name())
                        .put("description", Ownership.projectDescription(namespace.profile())));
        Observed project = inventory
                .fresh(Kinds.NAMESPACE, "", name)
                .filter(live -> !live.annotations().containsKey(Marks.PROFILE_UID))
                .orElseThrow(() -> new Outdated("Project " + name));
        return update(namespace, project, change -> {});
    }
}
