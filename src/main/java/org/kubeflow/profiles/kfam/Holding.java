package org.kubeflow.profiles.kfam;

import java.util.Optional;
import java.util.stream.Stream;
import org.kubeflow.profiles.api.Contributor;
import org.kubeflow.profiles.api.Kinds;
import org.kubeflow.profiles.api.Profile;
import org.kubeflow.profiles.api.Syntax;
import org.kubeflow.profiles.api.WellKnown;
import org.kubeflow.profiles.desired.Membership;
import org.kubeflow.profiles.plan.ClusterView;
import org.kubeflow.profiles.plan.LiveResource;
import org.kubeflow.profiles.plan.NamespaceOwnership;
import org.kubeflow.profiles.plan.ProfilePlanner;

/** A namespace and the Profile that holds it. A Profile that only has its name has no say in it. */
record Holding(Profile profile, LiveResource namespace, Membership membership) {

    static Optional<Holding> of(Profile profile, LiveResource namespace, ClusterView view) {
        return NamespaceOwnership.provablyOurs(profile, namespace) && !profile.deleting() && !namespace.deleting()
                ? Optional.of(new Holding(profile, namespace, new ProfilePlanner(view).membership(profile, namespace)))
                : Optional.empty();
    }

    /** As the server has them now. One that Kubeflow's controller made has no label until it is reconciled. */
    static Optional<Holding> read(String name, ClusterView view) {
        return Optional.of(name)
                .filter(Syntax::isDnsLabel)
                .flatMap(valid -> view.fresh(Kinds.NAMESPACE, "", valid))
                .flatMap(namespace -> view.read(
                                Kinds.PROFILE, "", namespace.labels().getOrDefault(WellKnown.PROFILE, name))
                        .flatMap(profile -> of(Profile.read(profile), namespace, view)));
    }

    boolean isAdmin(String user) {
        return membership.active().anyMatch(member -> member.isUser(user) && member.role() == Contributor.Role.ADMIN);
    }

    Stream<Binding> bindings() {
        return membership.active().map(member -> Binding.of(member, namespace.name()));
    }
}
