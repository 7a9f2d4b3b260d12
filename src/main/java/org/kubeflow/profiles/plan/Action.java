package org.kubeflow.profiles.plan;

import com.fasterxml.jackson.databind.node.ObjectNode;
import java.util.Collection;
import java.util.List;
import java.util.Optional;
import java.util.TreeSet;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;
import org.kubeflow.profiles.api.Kinds;
import org.kubeflow.profiles.api.ResourceKind;
import org.kubeflow.profiles.desired.DesiredResource;
import org.kubeflow.profiles.desired.Step;

/** One write that a plan asks for. Unless it says otherwise, it is a write to the Profile itself. */
public sealed interface Action {
    default Step step() {
        return Step.NAMESPACE;
    }

    default ResourceKind kind() {
        return Kinds.PROFILE;
    }

    default String name() {
        return "";
    }

    /** The object inside the namespace, or shared, that it creates or updates. */
    default Optional<DesiredResource> writes() {
        return Optional.empty();
    }

    /** What preflight must allow first. Empty for removals and bookkeeping, which are tried without a check. */
    default List<Operation> operations() {
        return List.of();
    }

    /** What to do instead, when this is refused, not permitted, or must wait. */
    default @Nullable Action fallback() {
        return null;
    }

    /** An action on one object that exists. */
    sealed interface OnLive extends Action {
        LiveResource live();

        @Override
        default ResourceKind kind() {
            return live().kind();
        }

        @Override
        default String name() {
            return live().name();
        }
    }

    record AddFinalizer() implements Action {}

    record RemoveFinalizer() implements Action {}

    /** Names the namespace in the status before it is made, so that a crash cannot lead to a second one. */
    record RecordNamespaceName(String namespace) implements Action {}

    /** Records how the namespace is to be released, where a running operator sees it too, and deletes the Profile. */
    record ReleaseProfile(String how) implements Action {}

    /** Creates the Namespace, or requests the project. */
    record CreateNamespace(DesiredNamespace namespace) implements Action {
        @Override
        public List<Operation> operations() {
            return namespace.operations();
        }
    }

    /** Updates the Profile's Namespace, or imports one. */
    record UpdateNamespace(
            DesiredNamespace namespace,
            LiveResource live,
            @Nullable Action fallback) implements OnLive {
        @Override
        public List<Operation> operations() {
            return namespace.operations();
        }
    }

    record Create(
            DesiredResource desired,
            boolean namespaceExists,
            @Nullable Action fallback) implements Action {
        @Override
        public Step step() {
            return desired.step();
        }

        @Override
        public ResourceKind kind() {
            return desired.kind();
        }

        @Override
        public String name() {
            return desired.name();
        }

        @Override
        public Optional<DesiredResource> writes() {
            return Optional.of(desired);
        }

        @Override
        public List<Operation> operations() {
            return List.of(Operation.toManage(desired, namespaceExists));
        }
    }

    /** Brings an object to its desired state, and recreates it where an immutable field differs. */
    record Update(
            Step step,
            DesiredResource desired,
            LiveResource live,
            @Nullable Action fallback) implements OnLive {
        @Override
        public Optional<DesiredResource> writes() {
            return Optional.of(desired);
        }

        @Override
        public List<Operation> operations() {
            return List.of(Operation.toManage(desired, live));
        }
    }

    /** Takes the subjects or rules that are not desired out of a binding or a policy, and adds none.
     * It deletes a binding that is left empty or cannot be patched. */
    record Narrow(Step step, DesiredResource desired, LiveResource live) implements OnLive {}

    /**
     * Changes only labels, annotations and the owner reference, on whatever version of the object there is by then.
     *
     * @param releases whether the object is no longer the operator's afterwards
     */
    record Edit(Step step, LiveResource live, Function<LiveResource, Difference> edit, boolean releases)
            implements OnLive {}

    /** @param collectable whether the garbage collector takes the object anyway, so that a refusal is no failure */
    record Delete(Step step, LiveResource live, boolean collectable) implements OnLive {}

    /** Creates a guardrail that is to stay behind, unless it is there. The garbage collector may have just taken it. */
    record Restore(ResourceKind kind, ObjectNode object) implements Action {
        @Override
        public Step step() {
            return Step.GUARDRAILS;
        }

        @Override
        public String name() {
            return object.at("/metadata/name").asText();
        }
    }

    /** Takes the operator's account out of the bindings that OpenShift's project template made for the requester. */
    record RemoveRequester(Step step, String namespace) implements Action {}

    /** Records a guardrail's present spec on the Namespace, to repair it from while its input is invalid. */
    record SaveGuardrail(Step step, LiveResource live) implements OnLive {}

    /** Brings the Namespace's inventory up to date, once all else has been tried. */
    record RecordInventory(Step step, NamespaceInventory before, NamespaceInventory after) implements Action {
        /** @param notDone the actions that failed or had to wait */
        public KeyEdit edit(Collection<Action> notDone) {
            var edit = new KeyEdit(
                    after.without(notDone, before).annotations(),
                    new TreeSet<>(before.annotations().keySet()));
            edit.remove().removeAll(edit.set().keySet());
            return edit;
        }
    }
}
