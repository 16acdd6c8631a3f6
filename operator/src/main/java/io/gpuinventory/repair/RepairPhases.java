package io.gpuinventory.repair;

import static io.gpuinventory.api.repair.RepairPhase.CHECKING;
import static io.gpuinventory.api.repair.RepairPhase.DONE;
import static io.gpuinventory.api.repair.RepairPhase.DRAINING;
import static io.gpuinventory.api.repair.RepairPhase.HELD;
import static io.gpuinventory.api.repair.RepairPhase.NEEDS_REPLACEMENT;
import static io.gpuinventory.api.repair.RepairPhase.REBOOTING;
import static io.gpuinventory.api.repair.RepairPhase.STUCK;
import static io.gpuinventory.api.repair.RepairPhase.WAITING;
import static java.util.Objects.requireNonNullElse;

import io.gpuinventory.api.PlainText;
import io.gpuinventory.api.inventory.Finding;
import io.gpuinventory.api.repair.GpuRepair;
import io.gpuinventory.api.repair.RepairedFault;
import io.gpuinventory.profile.ProfileMatches;
import io.gpuinventory.repair.RepairSituation.JobState;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.Optional;

/**
 * Takes an open repair one phase further. A node is faulty, recovered, or unclear. While it is unclear nothing new is
 * done to it, and the deadlines run on.
 */
final class RepairPhases {
    /** How long a phase may take beyond the waits that the site has set. */
    static final Duration DEADLINE = Duration.ofHours(1);

    /** kured looks once an hour, and a large server takes half an hour to boot. */
    static final Duration REBOOT_DEADLINE = Duration.ofHours(2);

    /** A reboot may kill the Job that asked for it, so a failed Job shows nothing until the node has stayed up this long. */
    private static final Duration AFTER_A_FAILED_JOB = Duration.ofMinutes(5);

    private static final String DRAIN_BLOCKED = "DrainBlocked";
    private static final String REBOOT_FAILED = "RebootFailed";
    private static final String REBOOT_OVERDUE = "RebootOverdue";
    private static final String CHECK_FAILED = "CheckFailed";
    private static final String CHECK_OVERDUE = "CheckOverdue";
    private static final String VERDICT_UNKNOWN = "VerdictUnknown";
    private static final int MAX_BLOCKERS = 20;

    private final RepairSituation situation;
    private final RepairDraft repair;
    private final NodeHealth health;
    private final Drain drain;
    private final Reboots reboots;
    private final SiteChecks checks;
    private final boolean faulty;
    private final boolean recovered;

    RepairPhases(RepairSituation situation, RepairDraft repair) {
        this.situation = situation;
        this.repair = repair;
        health = situation.health();
        drain = new Drain(situation, repair);
        reboots = new Reboots(situation, repair);
        checks = new SiteChecks(situation, repair);
        faulty = health.faulty();
        recovered = health.recoveredFrom(repair.faults);
    }

    void advance() {
        observe();
        switch (repair.phase) {
            case HELD -> untouched();
            case WAITING -> waiting();
            case DRAINING -> draining();
            case REBOOTING -> rebooting();
            case NEEDS_REPLACEMENT -> needsReplacement();
            case CHECKING -> checking();
            case STUCK -> stuck();
            case DONE, CANCELLED -> {}
        }
    }

    private void observe() {
        if (health.bootId() != null && !health.bootId().equals(repair.bootId)) {
            repair.bootId = health.bootId();
            repair.bootSeenAt = situation.now();
            repair.required = Finding.REBOOT.equals(repair.required) ? null : repair.required;
            repair.soundSince = null;
        }
        // A check's load can make a probe time out, which must not restart the check.
        if (faulty || (!recovered && !checks.begun())) {
            repair.soundSince = null;
        }
        if (repair.soundSince == null) {
            repair.checkedAt = null;
            repair.soundSince = recovered ? situation.now() : null;
        }
        repair.faults = faulty ? health.faults() : repair.faults;
        reboots.update();
    }

    private void untouched() {
        if (recovered) {
            repair.enter(DONE, "The fault went by itself, and nothing was done to the node.");
        } else if (!faulty) {
            repair.enter(HELD, "Nothing is done to the node while " + health.whyUnclear() + ".");
        } else if (repair.phase == HELD && !situation.room().toCordon()) {
            repair.enter(
                    HELD,
                    "Too many nodes are cordoned for repair already (repair.maxOut), so this one stays in service.");
        } else {
            repair.enter(WAITING, repair.dryRun ? plan() : "Cordons the node for " + describeFault() + ".");
        }
    }

    private void waiting() {
        if (repair.cordon == null) {
            untouched();
        } else if (!faulty && !recovered) {
            unclear(situation.passed(repair.phaseSince, DEADLINE));
        } else if (!situation.room().forATurn()) {
            List<RepairPod> holders = faulty ? drain.holders() : List.of();
            repair.enter(
                    WAITING,
                    "Waits until fewer other nodes are being repaired (repair.atOnce)."
                            + (holders.isEmpty() ? "" : " " + drain.describe(holders)));
        } else if (recovered && reboots.hostWasAsked()) {
            awaitEarlierReboot();
        } else if (recovered) {
            startCheck();
        } else {
            startDrain();
        }
    }

    private void draining() {
        boolean overdue = situation.passed(
                drain.since(), situation.policy().finishWithin().plus(DEADLINE));
        List<RepairPod> remaining = drain.remaining();
        repair.blockedBy =
                remaining.stream().map(RepairPod::key).limit(MAX_BLOCKERS).toList();
        if (recovered && reboots.hostWasAsked()) {
            awaitEarlierReboot();
        } else if (recovered) {
            startCheck();
        } else if (!faulty) {
            unclear(overdue);
        } else if (!remaining.isEmpty()) {
            waitUnless(overdue, DRAIN_BLOCKED, drain.describe(remaining));
        } else if (needsNewCard() || reboots.usedUp()) {
            repair.drainingSince = null;
            repair.required = Finding.REPLACE;
            repair.enter(NEEDS_REPLACEMENT, replacementAdvice());
        } else {
            askForReboot();
        }
    }

    private void rebooting() {
        // A fault that comes and goes leaves the phase and enters it again, so the time counts from the request.
        boolean overdue = situation.passed(reboots.askedSince().orElse(repair.phaseSince), REBOOT_DEADLINE);
        if (recovered && !reboots.hostWasAsked()) {
            startCheck();
        } else if (repair.required == null && faulty && hasHadTimeToBoot()) {
            startDrain();
        } else if (repair.required == null || health.bootId() == null) {
            waitUnless(
                    overdue,
                    REBOOT_OVERDUE,
                    "The node has rebooted. Waits for the fault to be seen gone: "
                            + (faulty ? "it is still listed" : health.whyUnclear()) + ".");
        } else if (reboots.jobFailed() && faulty && situation.passed(repair.phaseSince, AFTER_A_FAILED_JOB)) {
            repair.enter(STUCK, REBOOT_FAILED, reboots.describe());
        } else {
            waitUnless(overdue, REBOOT_OVERDUE, reboots.describe());
        }
    }

    private void needsReplacement() {
        if (recovered) {
            resume();
        } else {
            repair.enter(NEEDS_REPLACEMENT, replacementAdvice());
        }
    }

    private void checking() {
        boolean overdue =
                situation.passed(repair.phaseSince, situation.policy().settle().plus(DEADLINE));
        Optional<String> failed = checks.any(JobState.FAILED);
        if (faulty) {
            startDrain();
        } else if (!recovered || repair.soundSince == null) {
            unclear(overdue);
        } else if (failed.isPresent()) {
            repair.enter(STUCK, CHECK_FAILED, "The check Job " + failed.get() + " failed. Its pod's log says why.");
        } else if (repair.checkedAt == null && !checks.passed()) {
            waitUnless(overdue, CHECK_OVERDUE, checks.describe());
        } else {
            settle(repair.soundSince);
        }
    }

    /** The time counts from the end of the check, since a fault that its load brings out takes a moment to be reported. */
    private void settle(Instant soundSince) {
        if (repair.checkedAt == null && !checks.names().isEmpty()) {
            repair.checkedAt = situation.now();
        }
        Instant since = requireNonNullElse(repair.checkedAt, soundSince);
        if (situation.passed(since, situation.policy().settle())) {
            repair.required = null;
            repair.enter(
                    DONE,
                    "The fault is gone. "
                            + (GpuRepair.OURS.equals(repair.cordon)
                                    ? "The node is back in service."
                                    : "The node stays cordoned, since someone else cordoned it."));
        } else {
            repair.enter(
                    CHECKING,
                    "The fault is gone. The node must stay free of faults until "
                            + since.plus(situation.policy().settle()) + ".");
        }
    }

    /** It goes on by itself once what stopped it has changed. */
    private void stuck() {
        boolean rebootedSince = repair.bootSeenAt != null && !repair.bootSeenAt.isBefore(repair.phaseSince);
        boolean changed =
                switch (String.valueOf(repair.reason)) {
                    case DRAIN_BLOCKED -> recovered || drain.remaining().isEmpty();
                    case REBOOT_FAILED, REBOOT_OVERDUE -> recovered ? !reboots.hostWasAsked() : repair.required == null;
                    case CHECK_FAILED -> faulty || rebootedSince;
                    case CHECK_OVERDUE ->
                        faulty
                                || rebootedSince
                                || checks.passed()
                                || (!checks.startable().isEmpty()
                                        && situation.refusals().isEmpty());
                    default -> true;
                };
        if (changed && (recovered || (faulty && hasHadTimeToBoot()))) {
            repair.drainingSince = DRAIN_BLOCKED.equals(repair.reason) ? repair.drainingSince : null;
            resume();
        }
    }

    private void resume() {
        repair.enter(WAITING, "Waits until fewer other nodes are being repaired (repair.atOnce).");
    }

    private void startDrain() {
        repair.drainingSince = drain.since();
        repair.enter(DRAINING, "Drains the node for " + describeFault() + ".");
    }

    private void askForReboot() {
        repair.drainingSince = null;
        reboots.ask();
        repair.enter(REBOOTING, reboots.describe());
    }

    /** The node may not be drained, so nothing new is asked for. */
    private void awaitEarlierReboot() {
        repair.enter(
                STUCK,
                REBOOT_OVERDUE,
                "The fault is gone, but the host has been asked to reboot, and has not. Reboot it, or uncordon it if it will not.");
    }

    private void startCheck() {
        repair.enter(CHECKING, "The fault is gone. Checks the node before it takes pods again.");
    }

    private void unclear(boolean overdue) {
        waitUnless(overdue, VERDICT_UNKNOWN, "Nothing is done to the node while " + health.whyUnclear() + ".");
    }

    private void waitUnless(boolean overdue, String reason, String words) {
        if (overdue) {
            repair.enter(STUCK, reason, repair.phase.id() + " has passed its deadline. " + words);
        } else {
            repair.enter(repair.phase, words);
        }
    }

    /** A fault stays listed until the driver has answered, and a driver may load minutes after the boot. */
    private boolean hasHadTimeToBoot() {
        return repair.bootSeenAt == null || situation.passed(repair.bootSeenAt, ProfileMatches.BOOT_TIME);
    }

    private boolean needsNewCard() {
        return repair.faults.stream().anyMatch(fault -> Finding.REPLACE.equals(fault.action()));
    }

    private String replacementAdvice() {
        return "Replace "
                + PlainText.firstFew(repair.faults.stream()
                        .filter(fault -> !needsNewCard() || Finding.REPLACE.equals(fault.action()))
                        .map(RepairedFault::describeGpu)
                        .toList())
                + (needsNewCard()
                        ? ": a reboot cannot fix its fault."
                        : ": the node has a fault again, after " + Reboots.MOST_IN_A_DAY + " reboots in a day.");
    }

    private String describeFault() {
        return repair.faults.get(0).reason() + " of " + repair.faults.get(0).describeGpu();
    }

    private String plan() {
        List<String> holders = drain.holders().stream().map(RepairPod::key).toList();
        return "Dry run. Would cordon the node for " + describeFault()
                + (holders.isEmpty() ? "" : ", evict " + PlainText.firstFew(holders) + " at once")
                + ", drain it in its turn, and ask for " + (needsNewCard() ? "a new card." : "a reboot.");
    }
}
