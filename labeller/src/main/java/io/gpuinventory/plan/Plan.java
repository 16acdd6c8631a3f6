package io.gpuinventory.plan;

import io.gpuinventory.api.inventory.InventoryStatus;
import io.gpuinventory.api.inventory.Partition;
import io.gpuinventory.assess.Assessment;
import io.gpuinventory.assess.Policy;
import io.gpuinventory.facts.Facts;
import io.gpuinventory.facts.VendorFacts;
import io.gpuinventory.probe.Probes;
import java.time.Instant;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** The inventory that a machine will have, by the code that will judge the real one. */
public final class Plan {
    private Plan() {}

    /** Drivers and ROCm are not the hardware's to promise, so their labels are left out. */
    public static InventoryStatus of(
            GpuModel model, int count, @Nullable Partition partition, Policy policy, Instant now) {
        Facts facts = Probes.of(new Sketch().add(model, count, partition).machine(), null)
                .all();
        List<VendorFacts> hardware = facts.vendors().stream()
                .map(vendor -> new VendorFacts(
                        vendor.vendor(),
                        vendor.gpus(),
                        VendorFacts.Software.UNKNOWN,
                        List.of(),
                        List.of(),
                        vendor.stage()))
                .toList();
        return Assessment.assess(facts.withVendors(hardware), null, policy, now);
    }
}
