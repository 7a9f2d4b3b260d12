package org.kubeflow.profiles.controller;

import java.util.ArrayList;
import java.util.Collection;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;
import org.kubeflow.profiles.api.Problem;
import org.kubeflow.profiles.api.Profile;
import org.kubeflow.profiles.api.Reason;
import org.kubeflow.profiles.apply.Applier;
import org.kubeflow.profiles.apply.Change;
import org.kubeflow.profiles.apply.Observed;
import org.kubeflow.profiles.apply.Outdated;
import org.kubeflow.profiles.platform.ApiException;
import org.kubeflow.profiles.preflight.Gap;

/** What one reconciliation of one Profile has done and found so far. */
final class Pass {
    final List<Problem> problems = new ArrayList<>();
    final List<Gap> gaps = new ArrayList<>();
    final List<Change> changes = new ArrayList<>();
    /** Warning Events to raise, as reason and message. */
    final List<Map.Entry<EventReason, String>> warnings = new ArrayList<>();

    /** As the pass found it. */
    final Profile before;
    /** As the server last answered. */
    Profile profile;

    @Nullable
    Assessment assessment;
    /** The namespace, once it is the Profile's. */
    @Nullable
    Observed namespace;
    /** Whether something changed under the pass, which must run again before it can say anything. */
    boolean outdated;
    /** Whether the server refused a request for want of rights. */
    boolean denied;

    Pass(Profile profile) {
        this.before = profile;
        this.profile = profile;
    }

    /** Runs a step, notes a failure instead of ending the pass, and says whether the step succeeded. */
    boolean attempt(Runnable step) {
        try {
            step.run();
            return true;
        } catch (Outdated e) {
            outdated = true;
        } catch (Applier.NameTaken e) {
            problems.add(new Problem(Reason.APPLY_FAILED, String.valueOf(e.getMessage()), true));
        } catch (ApiException e) {
            denied |= e.deniedByRbac();
            boolean refused = e.invalid() || (e.code() == 403 && !e.answer().contains("being terminated"));
            problems.add(new Problem(Reason.APPLY_FAILED, "Could not " + e.getMessage(), refused));
        }
        return false;
    }

    void addGaps(Collection<Gap> missing) {
        if (!missing.isEmpty()) {
            gaps.addAll(missing);
            problems.add(ConditionLists.missingPermissions(missing));
        }
    }

    boolean succeeded() {
        return problems.isEmpty() && !outdated;
    }
}
