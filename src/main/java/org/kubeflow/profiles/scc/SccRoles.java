package org.kubeflow.profiles.scc;

import jakarta.inject.Singleton;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.kubeflow.profiles.api.Kinds;
import org.kubeflow.profiles.desired.SccGrants;
import org.kubeflow.profiles.platform.ApiException;
import org.kubeflow.profiles.platform.ApiServer;

/** Remembers which SCCs have no ClusterRole from OpenShift, so that a converged Profile asks nothing. */
@Singleton
public class SccRoles {
    private final ApiServer server;
    private final Map<String, Boolean> exists = new ConcurrentHashMap<>();

    public SccRoles(ApiServer server) {
        this.server = server;
    }

    public Set<String> absentAmong(Stream<String> sccs) {
        return sccs.filter(scc -> !exists.computeIfAbsent(scc, name -> ask(name, true)))
                .collect(Collectors.toSet());
    }

    /** Asks again, and says whether anything has changed. */
    public boolean refresh() {
        boolean changed = false;
        for (String scc : List.copyOf(exists.keySet())) {
            Boolean now = ask(scc, exists.getOrDefault(scc, true));
            changed |= !now.equals(exists.put(scc, now));
        }
        return changed;
    }

    /** Without the right to look, we go on with an assumption, so that preflight gets to name all that is missing. */
    private boolean ask(String scc, boolean assumed) {
        try {
            return server.get(Kinds.CLUSTER_ROLE, "", SccGrants.BUILT_IN_ROLE_PREFIX + scc)
                    .isPresent();
        } catch (ApiException e) {
            if (e.deniedByRbac()) {
                return assumed;
            }
            throw e;
        }
    }
}
