package org.kubeflow.profiles.apply;

import com.fasterxml.jackson.databind.JsonNode;
import jakarta.inject.Singleton;
import java.util.List;
import java.util.Optional;
import java.util.function.Consumer;
import org.kubeflow.profiles.platform.ApiException;
import org.kubeflow.profiles.platform.ApiServer;

/**
 * Takes away access that is no longer wanted, and grants none. It runs whenever a Profile cannot be provisioned in
 * full, so that a former owner or contributor never waits on anything else.
 */
@Singleton
public class Revoker {
    private final ApiServer server;
    private final Writer writer;

    public Revoker(ApiServer server, Writer writer) {
        this.server = server;
        this.writer = writer;
    }

    /** Tries every object before it throws the first failure. */
    public void revoke(List<Revocation> revocations, Consumer<Change> changes) {
        Batch.tryEach(revocations, revocation -> carryOut(revocation).ifPresent(changes));
    }

    private Optional<Change> carryOut(Revocation revocation) {
        Observed live = revocation.live();
        if (revocation instanceof Revocation.Narrowing narrowing) {
            return server.get(live.kind(), live.namespace(), live.name()).flatMap(object -> narrow(narrowing, object));
        }
        if (revocation instanceof Revocation.IdentityLoss loss) {
            return writer.edit(live, loss::differenceFrom)
                    ? Optional.of(new Change(Change.Action.UPDATED, live))
                    : Optional.empty();
        }
        return writer.retire(live);
    }

    private Optional<Change> narrow(Revocation.Narrowing narrowing, JsonNode object) {
        Observed live = Observed.of(narrowing.wanted().kind(), object);
        return narrowing
                .narrow(object)
                .flatMap(narrowed ->
                        narrowing.isWorthKeeping(narrowed) ? patchOrRetire(live, narrowed) : writer.retire(live));
    }

    /** Whoever may not grant a role may not edit its binding either, but may still delete it. */
    private Optional<Change> patchOrRetire(Observed live, JsonNode narrowed) {
        try {
            return Optional.of(new Change(Change.Action.UPDATED, writer.patch(live, Difference.ofBody(), narrowed)));
        } catch (ApiException e) {
            if (e.code() != 403 && !e.invalid()) {
                throw e;
            }
            return writer.retire(live);
        }
    }
}
