package org.kubeflow.profiles.soak;

import java.util.Collections;
import java.util.EnumSet;
import java.util.List;
import java.util.Set;
import java.util.stream.Stream;
import org.kubeflow.profiles.harness.Dice;

/** The faults of a soak. */
enum Trouble {
    SIGKILL(4),
    API_SERVER_RESTART(1),
    WATCHES_CUT(3),
    WATCHES_EXPIRED(3),
    HTTP_409(3),
    HTTP_429(3),
    HTTP_500(3),
    LOST_REPLIES(4),
    PERMISSIONS_WITHDRAWN(3),
    ISTIO_CRD_REMOVED(1),
    SCC_CRD_REMOVED(1),
    ADMISSION_REFUSAL(2),
    SLOW_WEBHOOK(2),
    REFUSING_WEBHOOK(2),
    MUTATING_WEBHOOK(2);

    /** Those that may stop any write or watch while they last, and so excuse the operator towards a bystander. */
    static final Set<Trouble> FOR_EVERYBODY =
            EnumSet.of(SIGKILL, WATCHES_CUT, WATCHES_EXPIRED, PERMISSIONS_WITHDRAWN, ADMISSION_REFUSAL);

    private final int weight;

    Trouble(int weight) {
        this.weight = weight;
    }

    /**
     * One of each first, so that a short run has them all. Kills end halfway, since memory can only be judged on a
     * process that has lived for a while.
     */
    static List<Trouble> schedule(int length, Dice dice) {
        List<Trouble> schedule = dice.shuffled(List.of(values()));
        List<Trouble> deck = Stream.of(values())
                .flatMap(trouble -> Collections.nCopies(trouble.weight, trouble).stream())
                .toList();
        while (schedule.size() < length) {
            for (Trouble trouble : dice.shuffled(deck)) {
                if (trouble != SIGKILL || schedule.size() < length / 2) {
                    schedule.add(trouble);
                }
            }
        }
        return schedule.subList(0, length);
    }
}
