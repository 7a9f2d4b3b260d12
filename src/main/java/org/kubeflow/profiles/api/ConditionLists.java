package org.kubeflow.profiles.api;

import java.time.Instant;
import java.time.temporal.ChronoUnit;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.TreeMap;
import java.util.stream.Collectors;

/** Builds conditions as kstatus reads them: Ready always, and Reconciling and Stalled only while they hold. */
public final class ConditionLists {
    private static final int LONGEST_MESSAGE = 4000;

    private final List<Condition> before;
    private final long generation;
    private final Instant now;
    private final List<Condition> conditions = new ArrayList<>();

    public ConditionLists(List<Condition> before, long generation, Instant now) {
        this.before = before;
        this.generation = generation;
        this.now = now;
    }

    public ConditionLists readiness(List<Problem> problems, String whenReady) {
        if (problems.isEmpty()) {
            return add(Condition.READY, true, Reason.PROVISIONED.text(), whenReady);
        }
        Reason reason = problems.get(0).reason();
        String message = problems.stream().map(Problem::message).distinct().collect(Collectors.joining("; "));
        add(Condition.READY, false, reason.text(), message);
        return reason == Reason.SUSPENDED
                ? this
                : add(
                        problems.get(0).stalled() ? Condition.STALLED : Condition.RECONCILING,
                        true,
                        reason.text(),
                        message);
    }

    public ConditionLists notices(List<Notice> notices) {
        notices.stream()
                .sorted(Comparator.comparing(Notice::topic))
                .collect(Collectors.groupingBy(
                        notice -> notice.topic().conditionType(), TreeMap::new, Collectors.toList()))
                .forEach((type, group) -> add(
                        type,
                        group.get(0).topic().holds(),
                        group.get(0).topic().reason(),
                        group.stream().map(Notice::message).distinct().collect(Collectors.joining("; "))));
        return this;
    }

    /** The transition time moves only with the status. */
    public ConditionLists add(String type, boolean holds, String reason, String message) {
        String status = holds ? "True" : "False";
        String since = before.stream()
                .filter(old -> old.type().equals(type)
                        && old.status().equals(status)
                        && !old.lastTransitionTime().isEmpty())
                .map(Condition::lastTransitionTime)
                .findFirst()
                .orElseGet(() -> now.truncatedTo(ChronoUnit.SECONDS).toString());
        conditions.add(new Condition(type, status, reason, shortened(message), generation, since));
        return this;
    }

    static String shortened(String message) {
        return message.codePointCount(0, message.length()) <= LONGEST_MESSAGE
                ? message
                : message.substring(0, message.offsetByCodePoints(0, LONGEST_MESSAGE)) + "...";
    }

    public List<Condition> build() {
        return List.copyOf(conditions);
    }
}
