package org.kubeflow.profiles.cache;

import com.fasterxml.jackson.databind.JsonNode;
import jakarta.inject.Singleton;
import java.util.ArrayList;
import java.util.Collection;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.CompletionException;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import org.kubeflow.profiles.api.Kinds;
import org.kubeflow.profiles.api.ResourceKind;
import org.kubeflow.profiles.api.WellKnown;
import org.kubeflow.profiles.desired.Limits;
import org.kubeflow.profiles.kube.ApiServer;
import org.kubeflow.profiles.kube.Informer;
import org.kubeflow.profiles.kube.Informers;
import org.kubeflow.profiles.plan.BudgetRequest;
import org.kubeflow.profiles.plan.BudgetVerdict;
import org.kubeflow.profiles.plan.Charge;
import org.kubeflow.profiles.plan.ClusterView;
import org.kubeflow.profiles.plan.LiveResource;
import org.kubeflow.profiles.plan.ProfilePlan;

/**
 * What every namespace takes of a budget. It is filled when a budget is first asked, by a list that is newer than the
 * former leader's last write. A grant is reserved here until the watch shows it recorded.
 */
@Singleton
public class BudgetLedger {
    private final Informers informers;
    private final ApiServer server;
    private final Map<String, Charge> namespaces = new ConcurrentHashMap<>();
    private final Map<String, Charge.Quota> quotas = new ConcurrentHashMap<>();
    /** By the Profile's name. */
    private final Map<String, Charge> reserved = new ConcurrentHashMap<>();

    private final Set<String> waiting = ConcurrentHashMap.newKeySet();
    private final AtomicBoolean changed = new AtomicBoolean();
    private final Object filling = new Object();
    private final Object reading = new Object();
    private final List<Informer> running = new ArrayList<>();
    private volatile boolean watches;
    private boolean filled;

    public BudgetLedger(Informers informers, ApiServer server) {
        this.informers = informers;
        this.server = server;
    }

    /** For the operator, whenever it begins or ceases to lead. A command lists once instead. */
    public void startOver() {
        synchronized (filling) {
            watches = true;
            running.forEach(Informer::stop);
            running.clear();
            filled = false;
            // A reservation stays, since its write may be under way.
            Stream.of(namespaces, quotas).forEach(Map::clear);
        }
    }

    /** @throws ApiException when they cannot be read */
    public Collection<Charge> charges() {
        synchronized (filling) {
            fill();
            // A reservation that the watch replaces meanwhile must be seen in one form or the other.
            synchronized (reading) {
                return Stream.concat(reserved.values().stream(), namespaces.values().stream())
                        .map(charge -> Optional.ofNullable(quotas.get(charge.namespace()))
                                .map(charge::with)
                                .orElse(charge))
                        .toList();
            }
        }
    }

    /** Checks the request once more and reserves it, one at a time. Says whether it still fits. */
    public synchronized boolean reserve(BudgetRequest request, ClusterView view) {
        if (!request.fits(view)) {
            return false;
        }
        synchronized (reading) {
            if (!request.charge().equals(namespaces.get(request.namespace()))) {
                reserved.put(request.profile().name(), request.charge());
            }
        }
        return true;
    }

    /** Notes what a Profile's latest plan has found. */
    public void planned(ProfilePlan plan) {
        String profile = plan.profile().name();
        Optional<BudgetVerdict> verdict = plan.provision().map(ProfilePlan.Provision::budget);
        Charge held = reserved.get(profile);
        boolean stillAsked = held != null
                && verdict.filter(found ->
                                found.request() == null || plan.budgetRequest().isPresent())
                        .map(BudgetVerdict::grant)
                        .filter(grant -> held.equals(Charge.of(held.namespace(), profile, grant)))
                        .isPresent();
        if (!stillAsked && reserved.remove(profile) != null) {
            changed.set(true);
        }
        if (verdict.map(BudgetVerdict::problem).isPresent() ? waiting.add(profile) : waiting.remove(profile)) {
            changed.set(true);
        }
    }

    public void forget(String profile) {
        reserved.remove(profile);
        waiting.remove(profile);
        changed.set(true);
    }

    /** The Profiles that wait for room, if anything has changed since this was last asked. */
    public List<String> toLookAgain() {
        return changed.getAndSet(false) ? List.copyOf(waiting) : List.of();
    }

    private void fill() {
        synchronized (filling) {
            if (filled) {
                return;
            }
            Map<ResourceKind, Informer.Mirror> mirrors =
                    Map.of(Kinds.NAMESPACE, new Namespaces(), Kinds.RESOURCE_QUOTA, new Quotas());
            if (watches) {
                watch(mirrors);
            } else {
                mirrors.forEach((kind, mirror) -> server.forEach(kind, "", WellKnown.PROFILE, mirror::put));
            }
            filled = true;
        }
    }

    private void watch(Map<ResourceKind, Informer.Mirror> mirrors) {
        mirrors.forEach((kind, mirror) -> running.add(informers.start(kind, WellKnown.PROFILE, mirror)));
        try {
            running.forEach(
                    informer -> informer.filled().orTimeout(1, TimeUnit.MINUTES).join());
        } catch (CompletionException e) {
            startOver();
            throw Informers.failureToWatch(Kinds.RESOURCE_QUOTA, e);
        }
    }

    private <T> void update(Map<String, T> map, String namespace, @Nullable T now) {
        if (!Objects.equals(now == null ? map.remove(namespace) : map.put(namespace, now), now)) {
            changed.set(true);
        }
    }

    private final class Namespaces implements Informer.Mirror {
        @Override
        public void put(JsonNode object) {
            LiveResource namespace = LiveResource.of(Kinds.NAMESPACE, object);
            Charge charge = Charge.of(namespace).orElse(null);
            synchronized (reading) {
                update(namespaces, namespace.name(), charge);
                if (charge != null) {
                    reserved.remove(charge.profile(), charge);
                }
            }
        }

        @Override
        public void remove(String namespace, String name) {
            update(namespaces, name, null);
        }

        @Override
        public Stream<String> keys() {
            return namespaces.keySet().stream();
        }
    }

    private final class Quotas implements Informer.Mirror {
        /** By namespace, since an imported one may give the quota another name. */
        private final Map<String, String> names = new ConcurrentHashMap<>();

        @Override
        public void put(JsonNode object) {
            String namespace = object.at("/metadata/namespace").asText();
            String name = object.at("/metadata/name").asText();
            if (Limits.isOwnQuota(Kinds.RESOURCE_QUOTA, name)) {
                names.put(namespace, name);
                update(quotas, namespace, Charge.Quota.of(object));
            }
        }

        @Override
        public void remove(String namespace, String name) {
            if (names.remove(namespace, name)) {
                update(quotas, namespace, null);
            }
        }

        @Override
        public Stream<String> keys() {
            return names.entrySet().stream().map(quota -> quota.getKey() + "/" + quota.getValue());
        }
    }
}
