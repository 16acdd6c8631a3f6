package io.gpuinventory.repair;

import io.gpuinventory.api.inventory.Vendor;
import io.gpuinventory.job.Jobs;
import java.util.Map;

/** A Job of a repair. Its name follows from the stored repair, so a restart never makes it twice. */
public sealed interface RepairJob {
    String name();

    record RebootJob(String name) implements RepairJob {}

    /** @param gpus from the device plugin; empty where it claims them under DRA */
    record CheckJob(String name, Vendor vendor, Map<String, Long> gpus) implements RepairJob {}

    static String name(String kind, RepairNode node, String occasion) {
        return Jobs.name(kind, node.name(), node.uid() + " " + occasion);
    }
}
