package org.kubeflow.profiles.controller;

import jakarta.inject.Singleton;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import org.jboss.logging.Logger;
import org.kubeflow.profiles.api.Syntax;
import org.kubeflow.profiles.config.ActiveSettings;
import org.kubeflow.profiles.config.Settings;
import org.kubeflow.profiles.platform.ApiServer;
import org.kubeflow.profiles.platform.Discovery;
import org.kubeflow.profiles.preflight.Gap;
import org.kubeflow.profiles.preflight.Intent;
import org.kubeflow.profiles.preflight.OperatorNeeds;
import org.kubeflow.profiles.preflight.Preflight;

/** Checks the operator as a whole: whether it has its rights. */
@Singleton
public class StandingCheck {
    private static final Logger LOG = Logger.getLogger(StandingCheck.class);

    private final Settings configured;
    private final ActiveSettings settings;
    private final ApiServer server;
    private final Discovery discovery;
    private final Preflight preflight;
    private final Watches watches;

    private volatile List<Gap> gaps = List.of();
    private volatile List<Gap> gapsToBegin = List.of();
    private volatile List<Gap> gapsToWatch = List.of();

    public StandingCheck(
            Settings configured,
            ActiveSettings settings,
            ApiServer server,
            Discovery discovery,
            Preflight preflight,
            Watches watches) {
        this.configured = configured;
        this.settings = settings;
        this.server = server;
        this.discovery = discovery;
        this.preflight = preflight;
        this.watches = watches;
    }

    /** Every right that the settings call for on this cluster and that is missing. */
    public List<Gap> missingNow() {
        boolean mayBegin = preflight
                .missing(OperatorNeeds.toBegin(configured, server.ownNamespace()))
                .isEmpty();
        return preflight.missing(OperatorNeeds.all(
                mayBegin ? settings.get() : configured,
                server.ownNamespace(),
                OperatorNeeds.Apis.served(discovery),
                Set.of()));
    }

    /** Logs one report whenever the gaps change, and says whether they did. */
    public boolean checkRights() {
        // Every request comes before the first assignment, so that a failed one cannot swallow the news of a change.
        List<Gap> now = missingNow();
        List<Gap> toBegin = preflight.missing(OperatorNeeds.toBegin(configured, server.ownNamespace()));
        List<Intent> essential = new ArrayList<>(OperatorNeeds.onProfiles());
        watches.always().forEach(kind -> essential.add(Intent.toWatch(kind)));
        List<Gap> toWatch = preflight.missing(essential);
        boolean changed = !now.equals(gaps);
        String account = changed && !now.isEmpty() ? server.whoAmI() : "";
        gaps = now;
        gapsToBegin = toBegin;
        gapsToWatch = toWatch;
        if (!changed) {
            return false;
        }
        if (gaps.isEmpty()) {
            LOG.info("The operator has all the rights that it needs");
        } else {
            LOG.warnf(
                    "The operator lacks these rights: %s. To print the cure, run: profile-operator preflight --as %s -o rbac",
                    Gap.describe(gaps), Syntax.shellWord(account));
        }
        return true;
    }

    public List<Gap> gaps() {
        return gaps;
    }

    public boolean hasRightsToBegin() {
        return gapsToBegin.isEmpty();
    }

    boolean holdsUpEveryone(List<Gap> missing) {
        return gapsToWatch.stream()
                .map(Gap::right)
                .anyMatch(right -> missing.stream().anyMatch(gap -> gap.right().equals(right)));
    }

    /** Why the operator can serve no Profile at all. A gap that stops only some leaves it ready. */
    public Optional<String> obstacle() {
        if (!gapsToBegin.isEmpty() || !gapsToWatch.isEmpty()) {
            return Optional.of("Missing permissions: " + Gap.describe(gaps));
        }
        return Optional.empty();
    }
}
