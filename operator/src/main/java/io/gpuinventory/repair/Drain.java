package io.gpuinventory.repair;

import static java.util.Objects.requireNonNullElse;

import io.gpuinventory.api.PlainText;
import io.gpuinventory.api.repair.RepairPhase;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.stream.Stream;

/** Which pods must leave a node, and which of them are evicted now. */
record Drain(RepairSituation situation, RepairDraft repair) {
    /** A process that hangs in a dead GPU's driver never ends, and only the reboot frees it. */
    static final Duration GIVEN_UP_AFTER = Duration.ofMinutes(5);

    /** Those that are known to hold a failed GPU. Their work is lost already, so they do not wait for the node's turn. */
    List<RepairPod> holders() {
        return leaving(repair.phaseSince).filter(RepairPod::holdsFailedGpu).toList();
    }

    /** All that the drain waits for. */
    List<RepairPod> remaining() {
        return leaving(since()).toList();
    }

    List<RepairPod> toEvict() {
        if (!situation.health().faulty() || !repair.phase.cordoned()) {
            return List.of();
        }
        return (repair.phase == RepairPhase.DRAINING
                        ? remaining().stream().filter(pod -> !mayFinish(pod))
                        : holders().stream())
                .filter(pod -> pod.deleted() == null)
                .toList();
    }

    Instant since() {
        return requireNonNullElse(repair.drainingSince, situation.now());
    }

    /** Names the pod that is likeliest to need a person. */
    String describe(List<RepairPod> pods) {
        String names = PlainText.firstFew(pods.stream().map(RepairPod::key).toList());
        return pods.stream()
                .filter(pod -> pod.deleted() == null && situation.refusals().containsKey(pod.uid()))
                .findFirst()
                .map(pod -> pod.key() + " cannot be evicted: "
                        + situation.refusals().get(pod.uid()))
                .orElse(
                        pods.stream().allMatch(this::mayFinish)
                                ? "Waits for " + names + " to finish, until "
                                        + since().plus(situation.policy().finishWithin()) + "."
                                : "Waits for " + names + " to leave.");
    }

    private boolean mayFinish(RepairPod pod) {
        return pod.endsByItself()
                && !pod.holdsFailedGpu()
                && pod.deleted() == null
                && !situation.passed(since(), situation.policy().finishWithin());
    }

    private Stream<RepairPod> leaving(Instant since) {
        return situation.pods().stream()
                .filter(pod -> pod.evictable()
                        && !pod.passedTheCordonAfter(since)
                        && (pod.deleted() == null || !situation.passed(pod.deleted(), GIVEN_UP_AFTER)));
    }
}
