package org.kubeflow.profiles.apply;

import jakarta.inject.Singleton;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import java.util.function.Predicate;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import org.kubeflow.profiles.api.ApiException;
import org.kubeflow.profiles.api.Profile;
import org.kubeflow.profiles.desired.Step;
import org.kubeflow.profiles.plan.Action;
import org.kubeflow.profiles.plan.LiveResource;
import org.kubeflow.profiles.plan.Placement;
import org.kubeflow.profiles.plan.ProfilePlan;

/** Executes a plan's actions in order. One that fails holds up only those that the plan says must wait for it. */
@Singleton
public class PlanExecutor {
    private final ProfileWriter profiles;
    private final NamespaceWriter namespaces;
    private final ObjectWriter objects;

    public PlanExecutor(ProfileWriter profiles, NamespaceWriter namespaces, ObjectWriter objects) {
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
        private final List<Change> changes = new ArrayList<>();
        private final List<ExecutionResult.Failure> failures = new ArrayList<>();
        private final List<Action> notDone = new ArrayList<>();
        private StaleReadException.Staleness staleness = StaleReadException.Staleness.NONE;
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
            for (Action action : plan.actions()) {
                try {
                    boolean mayRun = permitted.test(action)
                            && notDone.stream().noneMatch(earlier -> plan.mustWait(action, earlier));
                    if (!mayRun || !attempt(action)) {
                        notDone.add(action);
                        Stream.ofNullable(action.fallback())
                                .filter(fallback -> namespace != null)
                                .forEach(this::attempt);
                    }
                } catch (StaleReadException e) {
                    notDone.add(action);
                    staleness = e.staleness();
                    if (staleness == StaleReadException.Staleness.PROFILE) {
                        break;
                    }
                }
            }
            return new ExecutionResult(
                    profile, namespace, List.copyOf(changes), List.copyOf(failures), staleness, notDone.isEmpty());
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

        private void perform(Action action) {
            if (action.step() == Step.ACCESS
                    || (action.step() == Step.REVOKE
                            && (action instanceof Action.Update || action instanceof Action.Narrow))) {
                // While a slow write held this plan up, a later edit's revocation may have overtaken it.
                profiles.requireCurrent(plan.profile());
            }

            if (action instanceof Action.Create create) {
                objects.create(create.desired(), profile.name(), changes::add);
            } else if (action instanceof Action.Update update) {
                objects.update(update.desired(), update.live(), profile.name(), changes::add);
            } else if (action instanceof Action.Narrow narrow) {
                objects.narrow(narrow).ifPresent(changes::add);
            } else if (action instanceof Action.Edit edit) {
                objects.edit(edit).ifPresent(changes::add);
            } else if (action instanceof Action.Delete delete) {
                objects.delete(delete).ifPresent(changes::add);
            } else if (action instanceof Action.CreateNamespace create) {
                namespace = namespaces.create(create.namespace());
                changes.add(new Change(Change.Type.CREATED, namespace));
            } else if (action instanceof Action.UpdateNamespace update) {
                namespace = namespaces.update(update.namespace(), update.live());
                changes.add(new Change(Change.Type.UPDATED, namespace));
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
