package org.kubeflow.profiles.apply;

import jakarta.inject.Singleton;
import java.util.ArrayList;
import java.util.Collections;
import java.util.Comparator;
import java.util.List;
import java.util.Objects;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;
import org.kubeflow.profiles.access.Revision;
import org.kubeflow.profiles.api.ApiException;
import org.kubeflow.profiles.api.Json;
import org.kubeflow.profiles.api.Kinds;
import org.kubeflow.profiles.api.Profile;
import org.kubeflow.profiles.namespace.NamespaceState;
import org.kubeflow.profiles.plan.Action;
import org.kubeflow.profiles.plan.ActionOrder;
import org.kubeflow.profiles.plan.Inventories;
import org.kubeflow.profiles.plan.ProfilePlan;
import org.kubeflow.profiles.plan.diff.LiveResource;
import org.kubeflow.profiles.plan.diff.Step;

/** Makes every write of the operator. An action that fails holds up only those that {@link ActionOrder} says must wait for it. */
@Singleton
public record PlanExecutor(
        ProfileWriter profiles,
        NamespaceWriter namespaces,
        ObjectWriter objects,
        AccessWriter access,
        ResourceWriter writer,
        SideBySide sideBySide) {
    private static final int LARGEST_BATCH = 64;

    /**
     * @param permitted preflight's verdict; an action without it counts as not done
     * @param isCurrent asked before each grant, since a slow write may have held the plan up
     */
    public ExecutionResult execute(ProfilePlan plan, Predicate<Action> permitted, Predicate<Revision> isCurrent) {
        objects.recall(plan.profile());
        return new Execution(plan, permitted, isCurrent).run();
    }

    /**
     * For actions that belong to no Profile's plan, and do not depend on each other.
     *
     * @throws ApiException the first failure, once all have been tried
     */
    public void execute(List<Action> actions, Writes writes) {
        Batch.tryEach(actions, action -> performOnObject(action, "", writes));
    }

    private void performOnObject(Action action, String profile, Writes writes) {
        if (action instanceof Action.Create create) {
            objects.tellingGrants(action, writes, made -> objects.create(create.desired(), profile, made));
        } else if (action instanceof Action.Update update) {
            objects.tellingGrants(
                    action, writes, made -> objects.update(update.desired(), update.live(), profile, made));
        } else if (action instanceof Action.Delete delete) {
            objects.tellingGrants(action, writes, made -> objects.delete(delete).ifPresent(made));
        } else if (action instanceof Action.Narrow narrow) {
            access.narrow(narrow, writes);
        } else if (action instanceof Action.Exclude exclude) {
            access.exclude(exclude, profile, writes);
        } else if (action instanceof Action.Resume resume) {
            access.resume(resume, writes);
        } else if (action instanceof Action.Edit edit) {
            writer.edit(writes.latest(edit.live()), edit.edit())
                    .ifPresent(edited -> writes.add(
                            new Change(edit.releases() ? Change.Type.RELEASED : Change.Type.UPDATED, edited)));
        } else if (action instanceof Action.EditIfUnchanged edit) {
            writes.add(new Change(Change.Type.UPDATED, writer.patch(edit.live(), edit.edit(), Json.object())));
        } else if (action instanceof Action.Patch patch) {
            writes.add(new Change(Change.Type.UPDATED, writer.merge(patch.live(), patch.patch())));
        } else if (action instanceof Action.DeleteNamespace delete) {
            namespaces.deleteIfUnchanged(writes.latest(delete.live()));
            writes.add(new Change(Change.Type.DELETED, delete.live()));
        } else if (action instanceof Action.StopPods stop) {
            namespaces.stopPods(stop.namespace()).ifPresent(writes::add);
        } else if (action instanceof Action.RemoveRequester removal) {
            namespaces.removeRequester(removal.namespace(), writes::add);
        } else if (action instanceof Action.CreateProfile create) {
            profiles.create(create.object());
        } else if (action instanceof Action.MarkOwnerLeft mark) {
            profiles.markOwnerLeft(mark.profile(), mark.left());
        } else if (action instanceof Action.DeleteProfile delete) {
            profiles.delete(delete.profile());
        } else {
            throw new IllegalStateException(action.getClass().getSimpleName() + " needs a Profile's plan");
        }
    }

    private final class Execution {
        private final ProfilePlan plan;
        private final Predicate<Action> permitted;
        private final Predicate<Revision> isCurrent;
        private final Writes writes = new Writes();
        private final List<ExecutionResult.Failure> failures = new CopyOnWriteArrayList<>();
        private final List<Action> notDone = new CopyOnWriteArrayList<>();
        private final Set<StaleReadException.Staleness> staleness = ConcurrentHashMap.newKeySet();
        private volatile boolean knownToLive;
        private Profile profile;
        private @Nullable LiveResource namespace;

        Execution(ProfilePlan plan, Predicate<Action> permitted, Predicate<Revision> isCurrent) {
            this.plan = plan;
            this.permitted = permitted;
            this.isCurrent = isCurrent;
            profile = plan.profile();
            namespace = plan.provision()
                    .map(ProfilePlan.Provision::state)
                    .filter(NamespaceState::ours)
                    .map(NamespaceState::live)
                    .orElse(null);
            knownToLive = plan.provision()
                    .map(ProfilePlan.Provision::firstProvisioning)
                    .orElse(true);
        }

        ExecutionResult run() {
            List<Action> batch = new ArrayList<>();
            for (Action action : plan.actions()) {
                if (batch.size() == LARGEST_BATCH
                        || !batch.stream().allMatch(earlier -> ActionOrder.isIndependent(plan, action, earlier))) {
                    sideBySide.forEach(batch, this::run);
                    batch.clear();
                }
                batch.add(action);
            }
            sideBySide.forEach(batch, this::run);
            // In the plan's order, so that the same failures always give the same status.
            failures.sort(Comparator.comparingInt(failure -> plan.actions().indexOf(failure.action())));
            staleness.add(StaleReadException.Staleness.NONE);
            return new ExecutionResult(
                    profile,
                    namespace,
                    writes.changes(),
                    List.copyOf(failures),
                    Collections.max(staleness),
                    notDone.isEmpty(),
                    writes.rebindings());
        }

        private void run(Action action) {
            if (staleness.contains(StaleReadException.Staleness.PROFILE)) {
                return;
            }
            boolean mayRun = permitted.test(action)
                    && notDone.stream().noneMatch(earlier -> ActionOrder.mustWait(plan, action, earlier))
                    && !isOutdatedGrant(action);
            if (!mayRun || !attempt(action)) {
                notDone.add(action);
                Action fallback = action.fallback();
                // After a lost race only a revocation cannot wait for the next plan, since a tenant can win every race.
                boolean lostRace = mayRun
                        && failures.stream()
                                .noneMatch(failure -> failure.action().equals(action));
                if (fallback != null && namespace != null && (!lostRace || fallback.step() == Step.REVOKE)) {
                    attempt(fallback);
                }
            }
        }

        private boolean isOutdatedGrant(Action action) {
            boolean outdated = action.grants()
                    && plan.goal() instanceof ProfilePlan.Provision provision
                    && !isCurrent.test(provision.effective().revision());
            if (outdated) {
                staleness.add(StaleReadException.Staleness.REVISION);
            }
            return outdated;
        }

        private boolean attempt(Action action) {
            try {
                perform(action);
                return true;
            } catch (StaleReadException e) {
                staleness.add(e.staleness());
                return false;
            } catch (ApiException e) {
                failures.add(new ExecutionResult.Failure(action, e));
                // The desired state is valid and has been stored, so it needs no fallback, and nothing waits for it.
                return e.cause() == ApiException.Cause.STORED_OTHERWISE || e.cause() == ApiException.Cause.CONTESTED;
            }
        }

        private void perform(Action action) {
            if (action instanceof Action.Create && action.step() != Step.REVOKE && !action.grants() && !knownToLive) {
                // A release may have deleted the object, and nothing would collect it a second time.
                writer.requireLiving(profile.name(), profile.uid());
                knownToLive = true;
            }
            if (action instanceof Action.CreateNamespace create) {
                namespace = namespaces.create(create.namespace());
                writes.add(new Change(Change.Type.CREATED, namespace));
                namespaces.verify(create.namespace(), namespace);
            } else if (action instanceof Action.UpdateNamespace update) {
                namespace = namespaces.update(update.namespace(), update.live());
                writes.add(new Change(Change.Type.UPDATED, namespace));
                namespaces.verify(update.namespace(), namespace);
            } else if (action instanceof Action.SaveGuardrail save) {
                namespace = namespaces.saveGuardrail(Objects.requireNonNull(namespace), save.live());
            } else if (action instanceof Action.RecordInventory inventory) {
                namespace = namespaces.recordInventory(
                        Objects.requireNonNull(namespace),
                        inventory.before(),
                        Inventories.achieved(inventory, notDone, writes.spellings()));
            } else if (action instanceof Action.AddFinalizer) {
                profile = profiles.addFinalizer(profile);
            } else if (action instanceof Action.RecordNamespaceName record) {
                profile = profiles.recordNamespaceName(profile, record.namespace());
            } else if (action instanceof Action.RecordDeletionStart record) {
                profile = profiles.recordDeletionStart(profile, record.start());
            } else if (action instanceof Action.ReleaseProfile release) {
                profiles.release(profile, release.how());
            } else if (action instanceof Action.RemoveFinalizer) {
                profiles.removeFinalizer(profile);
            } else {
                performOnObject(action, profile.name(), writes);
                if (namespace != null && action.kind().is(Kinds.NAMESPACE)) {
                    namespace = writes.latest(namespace);
                }
            }
        }
    }
}
