package org.kubeflow.profiles.runtime;

import jakarta.inject.Singleton;
import java.time.Duration;
import java.util.HashSet;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Objects;
import java.util.Set;
import java.util.concurrent.Executor;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.kubeflow.profiles.api.Contributor;
import org.kubeflow.profiles.api.Json;
import org.kubeflow.profiles.api.Kinds;
import org.kubeflow.profiles.api.ProfileClass;
import org.kubeflow.profiles.api.ProfileClassSpec;
import org.kubeflow.profiles.api.WellKnown;
import org.kubeflow.profiles.budget.BudgetLedger;
import org.kubeflow.profiles.cache.BindingWatch;
import org.kubeflow.profiles.cache.Caches;
import org.kubeflow.profiles.cache.ClassCatalog;
import org.kubeflow.profiles.cache.CopySources;
import org.kubeflow.profiles.cache.GroupCatalog;
import org.kubeflow.profiles.cache.NamespaceWaiters;
import org.kubeflow.profiles.cache.ProfileStore;
import org.kubeflow.profiles.cache.ResourceReader;
import org.kubeflow.profiles.cloud.CloudGrants;
import org.kubeflow.profiles.controller.queue.ReconcileQueue;
import org.kubeflow.profiles.controller.report.ProfileStates;
import org.kubeflow.profiles.kube.client.Discovery;
import org.kubeflow.profiles.kube.client.Transport;
import org.kubeflow.profiles.namespace.NamespaceRecord;
import org.kubeflow.profiles.namespace.NamespaceState;
import org.kubeflow.profiles.observability.OperatorMetrics;
import org.kubeflow.profiles.plan.diff.LiveResource;
import org.kubeflow.profiles.preflight.Grants;
import org.kubeflow.profiles.scc.SccProvisioner;
import org.kubeflow.profiles.view.ProfileSummary;

/** Turns watch events into reconciliations and tasks. */
@Singleton
record WatchEvents(
        Caches caches,
        ClassCatalog catalog,
        CopySources copySources,
        NamespaceWaiters waiters,
        BindingWatch bindings,
        ProfileStore profiles,
        SccProvisioner sccs,
        ResourceReader reader,
        ReconcileQueue queue,
        GroupCatalog groups,
        BudgetLedger budgets,
        CloudGrants clouds,
        ProfileStates states,
        Discovery discovery,
        OperatorMetrics metrics,
        Transport transport,
        Tasks tasks) {
    /**
     * @param afterAnyChange see {@link Housekeeping#start}
     * @return what to call when this replica begins or ceases to lead
     */
    Runnable connect(Runnable afterAnyChange) {
        Executor thread = tasks.newThread();
        Tasks.Task watchingBindings = tasks.task(thread, "watch others' bindings", this::watchBindings);
        Tasks.Task watchingNamespaces =
                tasks.task(tasks.newThread(), "watch for namespaces", waiters::watchWhileNeeded);
        Executor budgeting = tasks.newThread();
        Tasks.Task sharing =
                tasks.task(budgeting, "share out the budgets", () -> queue.later(budgets.fitting(catalog.all())));
        Tasks.Task informing = tasks.task(
                budgeting, "say what is left of the budgets", () -> queue.later(budgets.misinformed(catalog.all())));
        Tasks.Task calling = tasks.timed(thread, "call the clouds", clouds::startDue);
        caches.onChange(this::onObject);
        profiles.onEvent(this::onProfile);
        states.onChange(afterAnyChange);
        catalog.onChange(change -> {
            onClass(change);
            afterAnyChange.run();
        });
        groups.onChange(change -> {
            watchingBindings.runNow();
            onGroups(change);
            afterAnyChange.run();
        });
        budgets.onChange(() -> {
            sharing.runAtMostEvery(Duration.ofMillis(500));
            informing.runAtMostEvery(budgets.pauseBetweenMessages());
            afterAnyChange.run();
        });
        bindings.onChange(
                namespace -> reader.cachedNamespace(namespace)
                        .ifPresent(found -> queue.nowWithRevocationDeadline(found.label(WellKnown.PROFILE))),
                watchingBindings::runNow);
        waiters.onChange(queue::now, () -> watchingNamespaces.runAtMostEvery(Duration.ofMillis(250)));
        clouds.onChange(queue::now, calling::runNow);
        copySources.onChange(queue::everyoneLater);
        // Istio may be installed at any time.
        watchingBindings.every(Duration.ofSeconds(10));
        return watchingBindings::runNow;
    }

    private void watchBindings() {
        if (!transport.mayWrite() || !reader.isCached(Kinds.NAMESPACE)) {
            bindings.watchWhileNeeded(Set.of(), List.of());
            return;
        }
        bindings.watchWhileNeeded(
                groups.snapshot().blocked(),
                Stream.concat(Stream.of(Kinds.ROLE_BINDING), discovery.authorizationPolicy().stream())
                        .toList());
    }

    private void onObject(LiveResource object) {
        if (object.kind().namespaced()) {
            // A tenant can put any Profile's name on an object, but not on its Namespace.
            String profile =
                    reader.cachedNamespace(object.namespace()).orElse(object).label(WellKnown.PROFILE);
            if (profiles.summary(profile).isPresent()
                    || reader.cachedNamespace(object.namespace())
                            .flatMap(NamespaceState::pending)
                            .isPresent()) {
                queue.drifted(profile);
            }
        } else if (object.kind().is(Kinds.NAMESPACE)) {
            if (!NamespaceRecord.of(object).contributors().isEmpty()) {
                queue.setRevocationDeadline(List.of(object.label(WellKnown.PROFILE)));
            }
            queue.drifted(object.label(WellKnown.PROFILE));
        } else {
            sccs.askingFor(object.name()).forEach(queue::drifted);
        }
    }

    private void onProfile(ProfileSummary profile, boolean removed) {
        if (!removed) {
            queue.changed(profile);
            return;
        }
        queue.now(profile.name());
        // Its namespace is free now, and no change to that namespace says so.
        queue.later(waiters.heldUpBy(profile));
        if (transport.mayWrite()) {
            metrics.profileDeleted();
        }
    }

    private void onClass(ClassCatalog.ClassChange change) {
        List<String> reached = profiles.summaries()
                .filter(change::reaches)
                .map(ProfileSummary::name)
                .toList();
        if (!change.mayEndAccess()) {
            queue.later(reached);
            return;
        }
        if (catalog.store().isLoaded()) {
            queue.setRevocationDeadline(reached);
        }
        queue.soon(reached);
    }

    private void onGroups(GroupCatalog.GroupChange change) {
        Set<String> changed = new HashSet<>(change.groups());
        Set<String> names = new HashSet<>(change.users());
        change.users().forEach(user -> {
            changed.addAll(groups.snapshot().groupsOf(user));
            names.add(Grants.subjectOf(user).name());
        });
        Set<String> concerned = new LinkedHashSet<>(profiles.mentioning(names).toList());
        Set<String> classes = classesSharing(changed, names);
        profiles.summaries()
                .filter(profile -> profile.groups().stream().anyMatch(changed::contains)
                        || (!change.watched() && profile.hasGroupMembers())
                        || classes.contains(profile.chargedClass())
                        || classes.contains(profile.className()))
                .forEach(profile -> concerned.add(profile.name()));
        if (change.watched() || !names.isEmpty()) {
            queue.setRevocationDeadline(concerned);
        }
        queue.soon(concerned);
        if (isAnyNamedByAClass(names)) {
            queue.setRevocationDeadline(profiles.keys().toList());
        }
        if (!names.isEmpty()) {
            // Any namespace may hold a binding that was suspended for them.
            queue.everyoneLater();
        }
    }

    /** The classes whose contributors may be among these groups or users. */
    private Set<String> classesSharing(Set<String> groupNames, Set<String> users) {
        return catalog.all().stream()
                .filter(each -> each.spec().contributors().stream()
                        .map(Contributor::name)
                        .anyMatch(name -> groupNames.contains(name) || users.contains(name) || name.contains("${")))
                .map(ProfileClass::name)
                .collect(Collectors.toSet());
    }

    /** An Istio policy may have a prefix before a user's name. */
    private boolean isAnyNamedByAClass(Set<String> names) {
        return catalog.all().stream()
                .flatMap(each -> each.spec().resources().stream())
                .map(ProfileClassSpec.Resource::object)
                .filter(Objects::nonNull)
                .anyMatch(object -> Json.hasText(object, text -> names.stream().anyMatch(text::endsWith)));
    }
}
