package org.kubeflow.profiles.controller;

import jakarta.inject.Singleton;
import java.util.List;
import org.kubeflow.profiles.api.ProfileClass;
import org.kubeflow.profiles.classes.ClassResolver;
import org.kubeflow.profiles.desired.Desired;
import org.kubeflow.profiles.desired.Inputs;
import org.kubeflow.profiles.desired.Specimen;
import org.kubeflow.profiles.preflight.Gap;
import org.kubeflow.profiles.preflight.OperatorNeeds;
import org.kubeflow.profiles.preflight.Preflight;

/** Tries a class on a made-up Profile, so that its faults and missing rights show before any real one uses it. */
@Singleton
public class ClassCheck {
    private final ClassResolver resolver;
    private final Assessor assessor;
    private final Preflight preflight;

    public ClassCheck(ClassResolver resolver, Assessor assessor, Preflight preflight) {
        this.resolver = resolver;
        this.assessor = assessor;
        this.preflight = preflight;
    }

    public Desired tryOut(ProfileClass profileClass) {
        return assessor.desired(
                Specimen.plain(),
                Specimen.NAME,
                Inputs.NamespaceState.NEW,
                resolver.resolve(profileClass).resolved());
    }

    public List<Gap> missingRights(Desired triedOut) {
        return preflight.missing(OperatorNeeds.inAnyNamespace(triedOut)).stream()
                // A name that a placeholder filled differs for each Profile.
                .map(gap -> gap.right().name().contains(Specimen.NAME)
                        ? new Gap(gap.right().forAnyName(), gap.why())
                        : gap)
                .distinct()
                .toList();
    }
}
