package io.gpuinventory.repair;

import io.gpuinventory.api.inventory.Finding;
import io.gpuinventory.api.repair.GpuRepair;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.function.BiConsumer;

/** The Node conditions by which a repair asks other tools for a reboot or a new card. */
public final class RepairConditions {
    /** The reason of a condition that asks for nothing. One that asks has the type of the request as its reason. */
    private static final String NOT_REQUIRED = "NoGpuRepairRequired";

    private static final Set<String> REASONS =
            Set.of(GpuRepair.REBOOT_CONDITION, GpuRepair.REPLACE_CONDITION, NOT_REQUIRED);

    public record ConditionChange(String type, String status, String reason, String message) {}

    private RepairConditions() {}

    /** The site's own condition may have another writer too, so ours are known by their reasons. */
    public static boolean isOurs(RepairNode.ConditionState condition) {
        return REASONS.contains(condition.reason());
    }

    /** A condition is written only when its status changes, so that no other tool's timer starts again. */
    static List<ConditionChange> changes(RepairSituation situation, RepairDraft repair) {
        // The kubelet shows a new boot before the labeller does, and the request must not be served twice.
        boolean reboot =
                Finding.REBOOT.equals(repair.required) && situation.health().bootId() != null;
        boolean replace = Finding.REPLACE.equals(repair.required);
        String request = replace ? GpuRepair.REPLACE_CONDITION : GpuRepair.REBOOT_CONDITION;
        String cause = repair.faults.stream()
                        .findFirst()
                        .map(fault -> fault.reason() + " of " + fault.describeGpu() + ". ")
                        .orElse("")
                + "The node is drained.";
        List<ConditionChange> changes = new ArrayList<>();
        BiConsumer<RepairPolicy.SiteCondition, Boolean> want = (condition, asks) -> {
            String status = asks == condition.status() ? "True" : "False";
            Optional<RepairNode.ConditionState> has = situation.node().conditions().stream()
                    .filter(each -> each.type().equals(condition.type()))
                    .findFirst();
            if (has.filter(each -> each.status().equals(status)).isEmpty()
                    && (asks || has.filter(RepairConditions::isOurs).isPresent())) {
                changes.add(new ConditionChange(
                        condition.type(),
                        status,
                        asks ? request : NOT_REQUIRED,
                        asks ? cause : "No repair of a GPU asks for this."));
            }
        };
        want.accept(new RepairPolicy.SiteCondition(GpuRepair.REBOOT_CONDITION, true), reboot);
        want.accept(new RepairPolicy.SiteCondition(GpuRepair.REPLACE_CONDITION, true), replace);
        Optional.ofNullable(situation.policy().condition())
                .ifPresent(condition -> want.accept(condition, reboot || replace));
        return changes;
    }
}
