package org.kubeflow.profiles.scc;

import jakarta.inject.Singleton;
import java.util.HashSet;
import java.util.Set;
import java.util.stream.Stream;
import org.kubeflow.profiles.api.Profile;
import org.kubeflow.profiles.api.ProfileClass;
import org.kubeflow.profiles.api.SccRequest;
import org.kubeflow.profiles.apply.Inventory;
import org.kubeflow.profiles.apply.ProfileStore;
import org.kubeflow.profiles.classes.ClassCatalog;
import org.kubeflow.profiles.config.Settings;
import org.kubeflow.profiles.desired.Specimen;
import org.kubeflow.profiles.namespaces.Ownership;

/** Which Profiles ask for which generated SCC, by their own spec or through their class. */
@Singleton
public class SccDemand {
    private static final Profile WITHOUT_CLASS_NAME = Specimen.plain();

    private final ProfileStore profiles;
    private final ClassCatalog catalog;
    private final Inventory inventory;
    private final Settings settings;

    public SccDemand(ProfileStore profiles, ClassCatalog catalog, Inventory inventory, Settings settings) {
        this.profiles = profiles;
        this.catalog = catalog;
        this.inventory = inventory;
        this.settings = settings;
    }

    public Stream<String> askingFor(String scc) {
        return askers(scc).map(ProfileStore.Summary::name);
    }

    /** A request keeps nothing alive if the settings refuse it, or if its Profile has turned out to get no namespace. */
    public boolean isAsked(String scc) {
        String uid = scc.substring(SccRequest.GENERATED_PREFIX.length());
        return uid.matches("\\d{1,10}")
                && settings.sccs().allowsUid(Long.parseLong(uid))
                && askers(scc).anyMatch(profile -> !profile.settled() || hasNamespace(profile));
    }

    /** The namespace is marked before the SCC is made, but the status names it only afterwards. */
    private boolean hasNamespace(ProfileStore.Summary profile) {
        return !profile.namespaceUid().isEmpty()
                || inventory.namespacesLabelled(profile.name()).stream()
                        .anyMatch(namespace -> Ownership.provablyOurs(profile, namespace));
    }

    private Stream<ProfileStore.Summary> askers(String scc) {
        Set<String> classNames = new HashSet<>();
        for (ProfileClass each : catalog.all()) {
            if (each.spec().securityContextConstraints().stream()
                    .anyMatch(request -> request.sccName().equals(scc))) {
                classNames.add(each.name());
            }
        }
        ProfileClass.chosenBy(WITHOUT_CLASS_NAME, catalog.all())
                .filter(byDefault -> classNames.contains(byDefault.name()))
                .ifPresent(byDefault -> classNames.add(""));
        return profiles.summaries()
                .filter(profile -> !profile.deleting()
                        && (profile.sccs().contains(scc) || classNames.contains(profile.className())));
    }
}
