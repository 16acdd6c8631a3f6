package io.gpuinventory.repair;

import io.gpuinventory.api.inventory.Vendor;
import io.gpuinventory.api.labels.LabelValues;
import java.util.Map;

/** A Job of a repair. Its name follows from the stored repair, so a restart never makes it twice. */
public sealed interface RepairJob {
    String name();

    record RebootJob(String name) implements RepairJob {}

    /** @param gpus from the device plugin; empty where it claims them under DRA */
    record CheckJob(String name, Vendor vendor, Map<String, Long> gpus) implements RepairJob {}

    /** Short enough to be a label's value. */
    static String name(String kind, RepairNode node, String occasion) {
        String readable = node.name().replace('.', '-');
        return kind + "-" + readable.substring(0, Math.min(readable.length(), 40)) + "-"
                + LabelValues.checksum(node.uid() + " " + occasion);
    }
}
