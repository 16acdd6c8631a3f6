package io.gpuinventory.repair;

import io.gpuinventory.api.repair.GpuRepair;
import io.gpuinventory.api.repair.RepairPhase;
import io.gpuinventory.api.repair.RepairStatus;
import java.util.List;
import java.util.Optional;
import java.util.function.Consumer;

/** Chooses the one next write of a repair. A decision is stored before it is carried out, so a restart loses nothing and repeats nothing. */
public final class RepairSteps {
    private RepairSteps() {}

    /** Empty when there is nothing to do but wait. */
    public static Optional<Consumer<RepairActions>> next(RepairSituation situation) {
        RepairStatus stored = situation.stored();
        if (stored != null
                && stored.nodeUid() != null
                && !stored.nodeUid().equals(situation.node().uid())) {
            return Optional.of(RepairActions::deleteRepair);
        }
        RepairDraft repair = RepairLifecycle.next(situation);
        RepairStatus wanted = repair.status();
        if (!wanted.equals(stored)) {
            return Optional.of(actions -> actions.store(wanted));
        }
        return situation.policy().dryRun() ? Optional.empty() : carryOut(situation, repair);
    }

    private static Optional<Consumer<RepairActions>> carryOut(RepairSituation situation, RepairDraft repair) {
        RepairNode node = situation.node();
        if (repair.phase == RepairPhase.WAITING && repair.cordon == null) {
            return Optional.of(actions -> actions.cordon(node.cordoned() ? GpuRepair.THEIRS : GpuRepair.OURS));
        }
        Optional<String> spent = situation.jobs().keySet().stream()
                .filter(job -> !isNeeded(situation, repair, job))
                .sorted()
                .findFirst();
        if (spent.isPresent()) {
            return Optional.of(actions -> actions.deleteJob(spent.get()));
        }
        List<RepairConditions.ConditionChange> conditions = RepairConditions.changes(situation, repair);
        if (!conditions.isEmpty()) {
            return Optional.of(actions -> actions.setConditions(conditions));
        }
        if (repair.phase.ended() && node.mark() != null) {
            return Optional.of(actions -> actions.release(repair.phase == RepairPhase.DONE && node.cordonIsOurs()));
        }
        Optional<? extends RepairJob> job = jobToStart(situation, repair);
        if (job.isPresent()) {
            return Optional.of(actions -> actions.start(job.get()));
        }
        List<RepairPod> pods = new Drain(situation, repair).toEvict();
        return pods.isEmpty() ? Optional.empty() : Optional.of(actions -> actions.evict(pods));
    }

    private static Optional<? extends RepairJob> jobToStart(RepairSituation situation, RepairDraft repair) {
        if (repair.phase == RepairPhase.REBOOTING
                && repair.required != null
                && situation.health().faulty()) {
            return new Reboots(situation, repair).jobToStart();
        }
        boolean toCheck = repair.phase == RepairPhase.CHECKING
                && repair.checkedAt == null
                && situation.health().recoveredFrom(repair.faults);
        return toCheck ? new SiteChecks(situation, repair).startable().stream().findFirst() : Optional.empty();
    }

    /** A Job that has ended stays while the repair rests on it, and so its log is there when the repair is Stuck. */
    private static boolean isNeeded(RepairSituation situation, RepairDraft repair, String job) {
        return !repair.phase.ended()
                && (new Reboots(situation, repair).job().equals(Optional.of(job))
                        || new SiteChecks(situation, repair).owns(job));
    }
}
