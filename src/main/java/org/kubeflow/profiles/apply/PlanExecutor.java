package org.kubeflow.profiles.apply;

import jakarta.inject.Singleton;
import java.util.ArrayList;
import java.util.Collections;
import java.util.Comparator;
import java.util.List;
import java.util.Objects;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.atomic.AtomicReference;
import java.util.function.Consumer;
import java.util.function.Predicate;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import org.kubeflow.profiles.api.ApiException;
import org.kubeflow.profiles.api.Kinds;
import org.kubeflow.profiles.api.Profile;
import org.kubeflow.profiles.desired.Step;
import org.kubeflow.profiles.plan.Action;
import org.kubeflow.profiles.plan.LiveResource;
import org.kubeflow.profiles.plan.Placement;
import org.kubeflow.profiles.plan.ProfilePlan;
import org.kubeflow.profiles.plan.RoleGrant;

/** Executes a plan's actions in order. One that fails holds up only those that the plan says must wait for it. */
@Singleton
public class PlanExecutor {
    private static final int LARGEST_BATCH = 64;

    private final ProfileWriter profiles;
    private final NamespaceWriter namespaces;
    private final ObjectWriter objects;
    private final SideBySide sideBySide;

    public PlanExecutor(
            ProfileWriter profiles, NamespaceWriter namespaces, ObjectWriter objects, SideBySide sideBySide) {
        this.sideBySide = sideBySide;
        this.profiles = profiles;
        this.namespaces = namespaces;
        this.objects = objects;
    }

    /** @param permitted preflight's verdict; an action without it counts as not done */
    public ExecutionResult execute(ProfilePlan plan, Predicate<Action> permitted) {
        return new Execution(plan).run(permitted);
    }

    private final class Execution {
        private final ProfilePlan plan;
        private final List<Change> changes = Collections.synchronizedList(new ArrayList<>());
        private final List<ExecutionResult.Failure> failures = Collections.synchronizedList(new ArrayList<>());
        private final List<ExecutionResult.Rebinding> rebindings = Collections.synchronizedList(new ArrayList<>());
        private final List<Action> notDone = new CopyOnWriteArrayList<>();
        private final AtomicReference<StaleReadException.Staleness> staleness =
                new AtomicReference<>(StaleReadException.Staleness.NONE);
        private Profile profile;
        private @Nullable LiveResource namespace;

        Execution(ProfilePlan plan) {
            this.plan = plan;
            profile = plan.profile();
            namespace = plan.provision()
                    .map(ProfilePlan.Provision::placement)
                    .filter(Placement::ours)
                    .map(Placement::live)
                    .orElse(null);
        }

        ExecutionResult run(Predicate<Action> permitted) {
            List<Action> batch = new ArrayList<>();
            for (Action action : plan.actions()) {
                if (batch.size() == LARGEST_BATCH
                        || !batch.stream().allMatch(earlier -> isIndependent(action, earlier))) {
                    sideBySide.forEach(batch, each -> run(each, permitted));
                    batch.clear();
                }
                batch.add(action);
            }
            sideBySide.forEach(batch, each -> run(each, permitted));
            // In the plan's order, so that the same failures always give the same status.
            failures.sort(Comparator.comparingInt(failure -> plan.actions().indexOf(failure.action())));
            return new ExecutionResult(
                    profile,
                    namespace,
                    List.copyOf(changes),
                    List.copyOf(failures),
                    Objects.requireNonNull(staleness.get()),
                    notDone.isEmpty(),
                    List.copyOf(rebindings));
        }

        /** Guardrails go in order, since a quota may count the others. */
        private boolean isIndependent(Action action, Action earlier) {
            return Stream.of(action, earlier).allMatch(each -> each instanceof Action.Create || isRevocation(each))
                    && action.step() == earlier.step()
                    && action.step() != Step.GUARDRAILS
                    && !plan.mustWait(action, earlier);
        }

        private boolean isRevocation(Action action) {
            return action.step() == Step.REVOKE
                    && action instanceof Action.OnLive
                    && action.kind().namespaced();
        }

        private void run(Action action, Predicate<Action> permitted) {
            if (staleness.get() == StaleReadException.Staleness.PROFILE) {
                return;
            }
            try {
                boolean mayRun =
                        permitted.test(action) && notDone.stream().noneMatch(earlier -> plan.mustWait(action, earlier));
                if (!mayRun || !attempt(action)) {
                    notDone.add(action);
                    Stream.ofNullable(action.fallback())
                            .filter(fallback -> namespace != null)
                            .forEach(this::attempt);
                }
            } catch (StaleReadException e) {
                notDone.add(action);
                staleness.accumulateAndGet(e.staleness(), (one, other) -> Collections.max(List.of(one, other)));
            }
        }

        private boolean attempt(Action action) {
            try {
                perform(action);
                return true;
            } catch (ApiException e) {
                failures.add(new ExecutionResult.Failure(action, e));
                // The desired state is valid and has been stored, so it needs no fallback, and nothing waits for it.
                return e.cause() == ApiException.Cause.STORED_OTHERWISE || e.cause() == ApiException.Cause.CONTESTED;
            }
        }

        /** Makes a write to one object, and notes who has gained or lost a role by it. */
        private void write(Action action, Consumer<Consumer<Change>> write) {
            boolean binding = action.kind().is(Kinds.ROLE_BINDING);
            List<RoleGrant> before =
                    binding && action instanceof Action.OnLive existing ? objects.grantsOf(existing.live()) : List.of();
            List<Change> made = new ArrayList<>();
            try {
                write.accept(made::add);
            } finally {
                changes.addAll(made);
                if (binding && !made.isEmpty()) {
                    Change last = made.get(made.size() - 1);
                    rebindings.add(new ExecutionResult.Rebinding(
                            action.name(),
                            before,
                            last.type() == Change.Type.DELETED ? List.of() : objects.grantsOf(last.object(), action)));
                }
            }
        }

        /** The object as this execution has last written it, if it has. */
        private LiveResource latest(LiveResource planned) {
            return List.copyOf(changes).stream()
                    .map(Change::object)
                    .filter(written -> written.uid().equals(planned.uid()))
                    .reduce(planned, (earlier, later) -> later);
        }

        private void perform(Action action) {
            if (action.step() == Step.ACCESS
                    || (action.step() == Step.REVOKE
                            && (action instanceof Action.Update || action instanceof Action.Narrow))) {
                // While a slow write held this plan up, a later edit's revocation may have overtaken it.
                profiles.requireCurrent(plan.profile());
            }

            if (action instanceof Action.Create create) {
                write(action, made -> objects.create(create.desired(), profile.name(), made));
            } else if (action instanceof Action.Update update) {
                write(action, made -> objects.update(update.desired(), update.live(), profile.name(), made));
            } else if (action instanceof Action.Narrow narrow) {
                write(action, made -> objects.narrow(narrow).ifPresent(made));
            } else if (action instanceof Action.Edit edit) {
                objects.edit(edit, latest(edit.live())).ifPresent(changes::add);
            } else if (action instanceof Action.Delete delete) {
                write(action, made -> objects.delete(delete).ifPresent(made));
            } else if (action instanceof Action.Restore restore) {
                objects.restore(restore).ifPresent(changes::add);
            } else if (action instanceof Action.CreateNamespace create) {
                namespace = namespaces.create(create.namespace());
                changes.add(new Change(Change.Type.CREATED, namespace));
                namespaces.verify(create.namespace(), namespace);
            } else if (action instanceof Action.UpdateNamespace update) {
                namespace = namespaces.update(update.namespace(), update.live());
                changes.add(new Change(Change.Type.UPDATED, namespace));
                namespaces.verify(update.namespace(), namespace);
            } else if (action instanceof Action.SaveGuardrail save) {
                namespace = namespaces.saveGuardrail(Objects.requireNonNull(namespace), save.live());
            } else if (action instanceof Action.RecordInventory inventory) {
                namespace = namespaces.annotate(Objects.requireNonNull(namespace), inventory.edit(notDone));
            } else if (action instanceof Action.RemoveRequester removal) {
                namespaces.removeRequester(removal.namespace(), changes::add);
            } else if (action instanceof Action.AddFinalizer) {
                profile = profiles.addFinalizer(profile);
            } else if (action instanceof Action.RecordNamespaceName record) {
                profile = profiles.recordNamespaceName(profile, record.namespace());
            } else if (action instanceof Action.ReleaseProfile release) {
                profiles.release(profile, release.how());
            } else if (action instanceof Action.RemoveFinalizer) {
                profiles.removeFinalizer(profile);
            } else {
                throw new IllegalStateException(
                        "No way to execute " + action.getClass().getSimpleName());
            }
        }
    }
}
