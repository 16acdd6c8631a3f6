package io.gpuinventory.repair;

import io.fabric8.kubernetes.api.model.PodTemplateSpec;
import io.gpuinventory.api.inventory.Vendor;
import java.time.Duration;
import java.util.Map;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * How a site wants its nodes repaired.
 *
 * @param selector a label selector as kubectl takes it; empty for all nodes
 * @param rebootPod null where the condition alone asks for the reboot
 * @param checkPods the site's own test of each vendor's GPUs
 */
public record RepairPolicy(
        RepairMode mode,
        int atOnce,
        MaxOut maxOut,
        String selector,
        Duration finishWithin,
        Duration settle,
        @Nullable SiteCondition condition,
        @Nullable PodTemplateSpec rebootPod,
        Map<Vendor, PodTemplateSpec> checkPods) {
    public static final RepairPolicy OFF = new RepairPolicy(
            RepairMode.OFF,
            1,
            new MaxOut(10, true),
            "",
            Duration.ofHours(1),
            Duration.ofMinutes(5),
            null,
            null,
            Map.of());

    /** The entry of a check pod's resourceClaims that gives it all GPUs under DRA. */
    public static final String ALL_GPUS_CLAIM = "all-gpus";

    public enum RepairMode {
        OFF,
        DRY_RUN,
        ON
    }

    /** A number of nodes, or a share of the GPU nodes. */
    public record MaxOut(int amount, boolean percent) {
        public int of(int gpuNodes) {
            return percent ? (int) (((long) gpuNodes * amount + 99) / 100) : amount;
        }
    }

    /** One more Node condition, which has this status while a reboot or a new card is required. */
    public record SiteCondition(String type, boolean status) {}

    public boolean dryRun() {
        return mode == RepairMode.DRY_RUN;
    }

    public boolean makesJobs() {
        return mode == RepairMode.ON && (rebootPod != null || !checkPods.isEmpty());
    }

    boolean claimsGpus(Vendor vendor) {
        return Stream.ofNullable(checkPods.get(vendor))
                .flatMap(pod -> pod.getSpec().getResourceClaims().stream())
                .anyMatch(claim -> ALL_GPUS_CLAIM.equals(claim.getName()));
    }
}
