package io.gpuinventory.repair;

import static io.gpuinventory.api.repair.RepairPhase.CANCELLED;
import static io.gpuinventory.api.repair.RepairPhase.DONE;
import static io.gpuinventory.api.repair.RepairPhase.HELD;
import static io.gpuinventory.api.repair.RepairPhase.WAITING;
import static java.util.Objects.requireNonNullElse;

import io.gpuinventory.api.Api;
import io.gpuinventory.api.inventory.Finding;
import io.gpuinventory.api.repair.GpuRepair;
import io.gpuinventory.api.repair.RebootRequest;
import io.gpuinventory.api.repair.RepairPhase;
import io.gpuinventory.api.repair.RepairStatus;
import io.gpuinventory.api.repair.RepairedFault;
import java.time.Instant;
import java.time.temporal.ChronoUnit;
import java.util.List;
import java.util.Objects;

/** Begins and ends repairs, and gives way to people. {@link RepairPhases} takes an open repair from one phase to the next. */
public final class RepairLifecycle {
    private static final String OPTED_OUT = "OptedOut";
    private static final String UNCORDONED = "Uncordoned";

    private RepairLifecycle() {}

    /** What prune makes of an open repair. */
    public static RepairStatus pruned(RepairStatus stored, Instant now) {
        var repair = new RepairDraft(stored, now.truncatedTo(ChronoUnit.SECONDS));
        repair.cordon = null;
        repair.required = null;
        repair.soundSince = null;
        repair.enter(CANCELLED, "Pruned", "gpu-inventory prune ended it. No repair starts again for this fault.");
        return repair.status();
    }

    static RepairDraft next(RepairSituation situation) {
        RepairStatus stored = situation.stored();
        boolean dryRun = situation.policy().dryRun();
        if (stored == null || (stored.onlyDryRun() && !dryRun)) {
            return begin(situation, List.of());
        }
        var repair = new RepairDraft(stored, situation.now());
        if (dryRun && !repair.dryRun && stored.keepsNodeOut()) {
            if (!repair.phase.ended()) {
                repair.enter(
                        RepairPhase.STUCK,
                        "Paused",
                        "Repair is now a dry run, so the node keeps its cordon and its conditions. To lift them: gpu-inventory prune --taints-only");
            }
            return repair;
        }
        if (repair.phase.ended()) {
            return afterTheEnd(situation, repair);
        }
        repair.dryRun = dryRun;
        if (!givesWay(situation, repair)) {
            new RepairPhases(situation, repair).advance();
        }
        return repair;
    }

    /** A Node that has our annotation is out already: its GpuRepair was deleted, or the fault came back before the uncordon. */
    private static RepairDraft begin(RepairSituation situation, List<RebootRequest> earlierReboots) {
        RepairNode node = situation.node();
        var repair = new RepairDraft(situation.now());
        repair.dryRun = situation.policy().dryRun();
        repair.nodeUid = node.uid();
        repair.bootId = situation.health().bootId();
        repair.faults = situation.health().faults();
        // A Job that failed in this boot has asked for nothing, so a new repair may make another.
        repair.reboots = earlierReboots.stream()
                .filter(request -> !Reboots.failed(request) || !Objects.equals(request.bootId(), repair.storedBootId()))
                .toList();
        if (node.mark() != null && !repair.dryRun) {
            repair.phase = WAITING;
        } else if (!situation.health().faulty()) {
            repair.enter(DONE, "The node has no fault that can be acted on, so nothing was done.");
            return repair;
        }
        if (!givesWay(situation, repair)) {
            new RepairPhases(situation, repair).advance();
        }
        return repair;
    }

    /** Notes whose cordon the node has. Returns true if a person has ended the repair. */
    private static boolean givesWay(RepairSituation situation, RepairDraft repair) {
        RepairNode node = situation.node();
        if (repair.phase != HELD && !repair.dryRun && (node.mark() != null || repair.cordon != null)) {
            repair.cordon = requireNonNullElse(node.mark(), GpuRepair.THEIRS);
        }
        if (repair.cordon != null && !node.cordoned()) {
            cancel(
                    situation,
                    repair,
                    UNCORDONED,
                    "Someone uncordoned the node. No repair starts again for this fault.");
        } else if (node.optedOut() || (!node.selected() && repair.cordon == null)) {
            // The selector only says where a repair may start: a label can go while its node reboots.
            cancel(
                    situation,
                    repair,
                    OPTED_OUT,
                    "The node has opted out of repair."
                            + (repair.cordon == null ? "" : " It stays cordoned until you uncordon it."));
        }
        return repair.phase == CANCELLED;
    }

    private static void cancel(RepairSituation situation, RepairDraft repair, String reason, String words) {
        var reboots = new Reboots(situation, repair);
        reboots.update();
        boolean rebootMayCome = Finding.REBOOT.equals(repair.required) && reboots.hostWasAsked();
        repair.faults = situation.health().faults().isEmpty()
                ? repair.faults
                : situation.health().faults();
        repair.required = null;
        repair.soundSince = null;
        repair.enter(
                CANCELLED,
                reason,
                words + (rebootMayCome ? " The host has been asked to reboot, and may still do so." : ""));
    }

    private static RepairDraft afterTheEnd(RepairSituation situation, RepairDraft repair) {
        NodeHealth health = situation.health();
        RepairNode node = situation.node();
        if (node.mark() == null) {
            repair.cordon = null;
        }
        // A cancelled repair lets go of its node first.
        boolean free = repair.cordon == null || (repair.phase == DONE && node.cordoned());
        if (free && health.faulty() && node.inScope() && callsForANewRepair(repair, health)) {
            return begin(situation, repair.reboots);
        }
        if (repair.phase == CANCELLED && repair.soundSince == null && health.recoveredFrom(repair.faults)) {
            repair.soundSince = situation.now();
        }
        return repair;
    }

    private static boolean callsForANewRepair(RepairDraft ended, NodeHealth health) {
        return ended.phase == DONE
                || OPTED_OUT.equals(ended.reason)
                || ended.soundSince != null
                || health.faults().stream()
                        .anyMatch(fault -> ended.faults.stream().noneMatch(known -> isSame(known, fault)));
    }

    /** The date of a fault can move back, when the log shows an earlier cause. Only a new fault has a later one. */
    private static boolean isSame(RepairedFault known, RepairedFault fault) {
        return Objects.equals(known.gpuId(), fault.gpuId())
                && !Api.time(fault.since())
                        .orElse(Instant.MIN)
                        .isAfter(Api.time(known.since()).orElse(Instant.MAX));
    }
}
