package org.kubeflow.profiles.controller;

import jakarta.inject.Singleton;
import java.time.Instant;
import java.util.HashSet;
import java.util.Map;
import java.util.Set;
import java.util.function.Predicate;
import org.kubeflow.profiles.api.DeletionPolicy;
import org.kubeflow.profiles.api.Kinds;
import org.kubeflow.profiles.api.Syntax;
import org.kubeflow.profiles.apply.Applier;
import org.kubeflow.profiles.apply.Observed;
import org.kubeflow.profiles.apply.Plan;
import org.kubeflow.profiles.apply.Revoker;
import org.kubeflow.profiles.apply.Tenancy;
import org.kubeflow.profiles.apply.Writer;
import org.kubeflow.profiles.desired.Wanted;
import org.kubeflow.profiles.namespaces.Ledger;
import org.kubeflow.profiles.namespaces.NamespaceWriter;
import org.kubeflow.profiles.namespaces.Placement;
import org.kubeflow.profiles.namespaces.RequesterGrant;
import org.kubeflow.profiles.namespaces.Retention;

/** Carries out an assessment, in the order that keeps the promises: access goes first and comes last. */
@Singleton
class Provisioner {
    private final ProfileWriter profileWriter;
    private final NamespaceWriter namespaceWriter;
    private final Applier applier;
    private final Writer writer;
    private final Revoker revoker;
    private final RequesterGrant requesterGrant;

    Provisioner(
            ProfileWriter profileWriter,
            NamespaceWriter namespaceWriter,
            Applier applier,
            Writer writer,
            Revoker revoker,
            RequesterGrant requesterGrant) {
        this.requesterGrant = requesterGrant;
        this.profileWriter = profileWriter;
        this.namespaceWriter = namespaceWriter;
        this.applier = applier;
        this.writer = writer;
        this.revoker = revoker;
    }

    void provision(Assessment assessment, Pass pass) {
        Placement placement = assessment.placement();
        pass.profile = profileWriter.addFinalizer(pass.profile);
        if (placement.standing() == Placement.Standing.TO_REQUEST
                || (!placement.ours() && !placement.name().equals(pass.profile.name()))) {
            // Recorded first, so that a crash before the marks are seen cannot lead to a second namespace.
            pass.profile = profileWriter.writeStatus(
                    pass.profile, Statuses.announcing(pass.profile, placement.name(), Instant.now()));
        }
        Observed namespace = namespaceWriter.ensure(assessment.namespace(), pass.changes::add);
        pass.namespace = namespace;

        prune(assessment, pass, object -> Kinds.grantsAccess(object.kind()));
        write(assessment, pass);
        if (pass.succeeded()) {
            prune(assessment, pass, object -> !Kinds.grantsAccess(object.kind()));
        }
        Ledger ledger = assessment.namespace().ledger();
        Ledger after = pass.succeeded() ? ledger.after(assessment.desired()) : ledger;
        if (!ledger.requesterRemoved()
                && requesterGrant.wasMadeIn(namespace)
                && pass.attempt(() -> requesterGrant.remove(namespace, pass.changes::add))) {
            after = after.withRequesterRemoved();
        }
        if (!after.equals(ledger)) {
            namespaceWriter.update(assessment.namespace().with(after), namespace, change -> {});
        }
    }

    /** What still happens for a Profile that cannot be provisioned in full. */
    void protect(Assessment assessment, Pass pass) {
        Observed namespace = assessment.placement().live();
        if (!assessment.placement().ours() || namespace == null) {
            return;
        }
        pass.attempt(() -> revoker.revoke(assessment.revocations(), pass.changes::add));
        if (!namespace.deleting() && Syntax.isLabelValue(pass.profile.name())) {
            pass.attempt(() -> keepData(assessment, namespace, pass));
        }
    }

    /** What keeps the namespace must be written, since the status is about to show that it is kept. */
    private void keepData(Assessment assessment, Observed namespace, Pass pass) {
        Retention retention = assessment.namespace().retention();
        boolean collectable =
                namespace.reference() != null && !assessment.namespace().referenced();
        boolean mayTakeOver = assessment.blocked()
                && assessment.gaps().isEmpty()
                && !pass.profile.spec().suspend();
        if (collectable && (mayTakeOver || retention.policy() == DeletionPolicy.RETAIN)) {
            pass.profile = profileWriter.addFinalizer(pass.profile);
            namespaceWriter.putOutOfCollectorsReach(pass.profile, assessment.placement(), namespace);
        }
        namespaceWriter.recordRetention(assessment.namespace(), namespace, assessment.knowsPolicy());
    }

    private void prune(Assessment assessment, Pass pass, Predicate<Observed> which) {
        assessment.plan().unwanted().stream()
                .filter(which)
                .forEach(object -> pass.attempt(() -> writer.retire(object).ifPresent(pass.changes::add)));
    }

    private void write(Assessment assessment, Pass pass) {
        boolean limitsInPlace = true;
        Set<String> failedSccs = new HashSet<>();
        for (Plan.Write write : assessment.plan().writes()) {
            Wanted wanted = write.wanted();
            boolean shared = !wanted.kind().namespaced();
            String scc = shared
                    ? wanted.name()
                    : wanted.object().path("roleRef").path("name").asText();
            if (failedSccs.contains(scc) || (!limitsInPlace && wanted.stage().compareTo(Wanted.Stage.LIMITS) > 0)) {
                continue;
            }
            if (!pass.attempt(() -> apply(write, assessment.tenancy(), pass))) {
                limitsInPlace &= wanted.stage() != Wanted.Stage.LIMITS;
                if (shared) {
                    failedSccs.add(scc);
                }
            }
        }
    }

    private void apply(Plan.Write write, Tenancy tenancy, Pass pass) {
        try {
            applier.apply(write, tenancy).ifPresent(pass.changes::add);
        } catch (Applier.NameTaken e) {
            if (!write.wanted().once()) {
                throw e;
            }
            // It would have become the user's anyway.
            pass.warnings.add(Map.entry(
                    EventReason.OBJECT_EXISTS,
                    write.wanted().kind().kind() + " " + write.wanted().name()
                            + " exists already, and is left as it is"));
        }
    }
}
