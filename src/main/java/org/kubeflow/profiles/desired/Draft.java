package org.kubeflow.profiles.desired;

import com.fasterxml.jackson.databind.node.ObjectNode;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.TreeMap;
import java.util.TreeSet;
import org.kubeflow.profiles.api.Kinds;
import org.kubeflow.profiles.api.Marks;
import org.kubeflow.profiles.api.Notice;
import org.kubeflow.profiles.api.Problem;
import org.kubeflow.profiles.api.ResourceKind;

/** Collects what each concern asks for, and puts our marks on it. */
final class Draft {
    final Map<String, String> namespaceLabels = new TreeMap<>();
    final Set<String> labelsLeftAlone = new TreeSet<>();
    final Map<String, String> namespaceAnnotations = new TreeMap<>();
    final List<Problem> problems = new ArrayList<>();
    final List<Problem> complaints = new ArrayList<>();
    final List<Notice> notices = new ArrayList<>();

    final Set<String> forbiddenBindings = new TreeSet<>();

    private final Inputs inputs;
    private final Map<String, Wanted> objects = new LinkedHashMap<>();
    private final List<Wanted> shared = new ArrayList<>();

    Draft(Inputs inputs) {
        this.inputs = inputs;
    }

    ObjectNode newObject(ResourceKind kind, String name) {
        return kind.newObject(inputs.namespace(), name);
    }

    boolean has(String id) {
        return objects.containsKey(id);
    }

    Wanted add(ResourceKind kind, ObjectNode object) {
        return add(new Wanted(kind, object, Wanted.Clash.TAKE_OVER));
    }

    Wanted add(Wanted wanted) {
        mark(wanted).put(Marks.PROFILE, inputs.profile().name());
        if (!wanted.kept()) {
            wanted.metadata().putArray("ownerReferences").add(Desired.ownerReference(inputs.profile()));
        }
        objects.put(wanted.id(), wanted);
        return wanted;
    }

    /** Notes that the class asked for the object, so that it is left alone while that class is missing or broken. */
    void fromClass(Wanted wanted) {
        ResolvedClass profileClass = Objects.requireNonNull(inputs.profileClass());
        wanted.metadata()
                .withObjectProperty("annotations")
                .put(Marks.CLASS, profileClass.source().name())
                .put(Marks.MADE_AS, wanted.name());
    }

    void addShared(ResourceKind kind, ObjectNode object) {
        var wanted = new Wanted(kind, object, Wanted.Clash.REPORT);
        mark(wanted);
        shared.add(wanted);
    }

    private static ObjectNode mark(Wanted wanted) {
        ObjectNode labels = wanted.metadata().withObjectProperty("labels").put(Marks.MANAGED_BY, Marks.OPERATOR);
        if (wanted.kind().group().equals(Kinds.RBAC)) {
            labels.put(Marks.CONTENT_HASH, ContentHash.ofRbac(wanted.object()));
        }
        return labels;
    }

    Desired finish() {
        List<Wanted> ordered = objects.values().stream()
                .sorted(Comparator.comparing(Wanted::stage))
                .toList();
        return new Desired(
                namespaceLabels,
                labelsLeftAlone,
                namespaceAnnotations,
                ordered,
                shared,
                problems,
                complaints,
                notices,
                forbiddenBindings);
    }
}
