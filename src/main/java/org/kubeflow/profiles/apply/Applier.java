package org.kubeflow.profiles.apply;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import jakarta.inject.Singleton;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.ConcurrentHashMap;
import java.util.regex.Pattern;
import org.kubeflow.profiles.api.Json;
import org.kubeflow.profiles.api.Kinds;
import org.kubeflow.profiles.api.Marks;
import org.kubeflow.profiles.api.Profile;
import org.kubeflow.profiles.desired.ContentHash;
import org.kubeflow.profiles.desired.Wanted;
import org.kubeflow.profiles.platform.ApiException;
import org.kubeflow.profiles.platform.ApiServer;

/** Brings one object to its wanted state, whatever it turns out to be in. */
@Singleton
public class Applier {
    private static final int ATTEMPTS = 5;
    private static final Pattern IMMUTABLE = Pattern.compile("immutable|cannot change");

    private final ApiServer server;
    private final Inventory inventory;
    private final Writer writer;
    /** By Profile, the objects that the server or a webhook stores otherwise than we write them. */
    private final Map<String, Map<String, String>> storedOtherwise = new ConcurrentHashMap<>();

    /** Somebody else's object has the wanted name. */
    public static final class NameTaken extends RuntimeException {
        private static final long serialVersionUID = 1;

        NameTaken(Wanted wanted, String cure) {
            super(
                    wanted.kind().kind() + " " + wanted.name()
                            + " exists and was not made by the operator, so it is left as it is; " + cure,
                    null,
                    false,
                    false);
        }
    }

    public Applier(ApiServer server, Inventory inventory, Writer writer) {
        this.server = server;
        this.inventory = inventory;
        this.writer = writer;
    }

    /** The plan without the writes that were made already and would only give the same result again. */
    public Plan withoutRepeats(Plan plan, Profile profile) {
        Map<String, String> known = storedOtherwise.getOrDefault(profile.name(), Map.of());
        return new Plan(
                plan.writes().stream()
                        .filter(write -> write.live() == null
                                || known.isEmpty()
                                || !outcome(write.wanted(), write.live())
                                        .equals(known.get(write.wanted().id())))
                        .toList(),
                plan.unwanted());
    }

    public void forget(String profile) {
        storedOtherwise.remove(profile);
    }

    /** @return what was written; none when the object turned out to be right */
    public Optional<Change> apply(Plan.Write write, Tenancy tenancy) {
        Wanted wanted = write.wanted();
        Observed live = write.live();
        for (int attempt = 0; attempt < ATTEMPTS; attempt++) {
            try {
                if (live == null) {
                    return written(Change.Action.CREATED, wanted, writer.create(wanted), tenancy);
                }
                Wanted claimed = tenancy.claim(wanted, live).orElse(null);
                if (claimed != null) {
                    return Plan.satisfied(wanted, live, tenancy) ? Optional.empty() : update(claimed, live, tenancy);
                }
                if (wanted.clash() != Wanted.Clash.RENAME) {
                    String label = wanted.kind().namespaced()
                            ? Marks.PROFILE + "=" + tenancy.profile().name()
                            : Marks.MANAGED_BY + "=" + Marks.OPERATOR;
                    throw new NameTaken(wanted, "delete it, or hand it over by labelling it " + label);
                }
                wanted = wanted.renamed();
                live = null;
            } catch (Outdated e) {
                live = inventory
                        .fresh(wanted.kind(), wanted.namespace(), wanted.name())
                        .orElse(null);
            }
        }
        throw new Outdated(wanted.id());
    }

    private Optional<Change> update(Wanted wanted, Observed live, Tenancy tenancy) {
        if (live.deleting()) {
            if (!Bodies.oursWhole(live.kind())) {
                throw new ApiException(
                        live.id(),
                        ApiException.NO_ANSWER,
                        "is being deleted, and will be made again once its finalizers let it go");
            }
            return replace(wanted, live, tenancy);
        }
        try {
            return written(
                    Change.Action.UPDATED,
                    wanted,
                    writer.patch(live, Difference.between(wanted, live), wanted.object()),
                    tenancy);
        } catch (ApiException e) {
            if (!replaceable(live, e)) {
                throw e;
            }
        }
        // The old object may be a limit. It goes only if its successor would be accepted.
        try {
            server.rehearseCreate(wanted.kind(), wanted.object());
        } catch (ApiException e) {
            if (!e.conflict()) {
                throw e;
            }
        }
        return replace(wanted, live, tenancy);
    }

    /** An object of any other kind may stand for data, so a change that it refuses is reported. */
    private static boolean replaceable(Observed live, ApiException refusal) {
        boolean holdsNothing = Bodies.oursWhole(live.kind()) || live.kind().is(Kinds.CONFIG_MAP);
        return refusal.invalid()
                && !live.kept()
                && (live.kind().is(Kinds.SECRET)
                        || (holdsNothing && IMMUTABLE.matcher(refusal.answer()).find()));
    }

    private Optional<Change> replace(Wanted wanted, Observed live, Tenancy tenancy) {
        ObjectNode successor = Difference.forCreation(wanted);
        // What others added to the metadata stays, also across a replacement.
        server.get(live.kind(), live.namespace(), live.name())
                .ifPresent(old -> carryOver(old, live, wanted, successor));
        writer.delete(live);
        return written(Change.Action.REPLACED, wanted, writer.create(wanted.kind(), successor), tenancy);
    }

    private static void carryOver(JsonNode old, Observed live, Wanted wanted, ObjectNode successor) {
        Difference difference = Difference.between(wanted, live);
        Map.of("labels", difference.labels(), "annotations", difference.annotations())
                .forEach((map, edit) -> successor
                        .withObjectProperty("metadata")
                        .set(
                                map,
                                Json.tree(edit.appliedTo(
                                        Json.stringMap(old.path("metadata").path(map))))));
    }

    private Optional<Change> written(Change.Action action, Wanted wanted, Observed result, Tenancy tenancy) {
        if (!Plan.satisfied(wanted, result, tenancy)) {
            storedOtherwise
                    .computeIfAbsent(tenancy.profile().name(), name -> new ConcurrentHashMap<>())
                    .put(wanted.id(), outcome(wanted, result));
        }
        return Optional.of(new Change(action, result));
    }

    private static String outcome(Wanted wanted, Observed live) {
        return live.version() + "/" + ContentHash.of(wanted.object().toString());
    }
}
