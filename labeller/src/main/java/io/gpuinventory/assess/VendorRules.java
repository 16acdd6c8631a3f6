package io.gpuinventory.assess;

import io.gpuinventory.api.inventory.InventoryStatus;
import io.gpuinventory.facts.ObservedGpu;
import io.gpuinventory.facts.Symptom;
import io.gpuinventory.facts.VendorFacts;
import java.util.List;
import java.util.stream.Stream;

/** All that the assessment does differently for one vendor. An instance serves one assessment. */
sealed interface VendorRules permits AmdRules, NvidiaRules {

    /** @param gpus all of the vendor's, seen or not */
    static VendorRules of(VendorFacts facts, List<ObservedGpu> gpus, InventoryStatus previous, Policy policy) {
        return switch (facts.vendor()) {
            case AMD -> new AmdRules(facts.software(), previous.amd(), gpus, policy);
            case NVIDIA -> new NvidiaRules(facts.software().nvidia(), previous.nvidia());
        };
    }

    /** The findings that depend on the policy or on the rest of the node. Probes bring the others. */
    Stream<Symptom> symptoms(ObservedGpu gpu, PreviousGpu previousGpu);

    /**
     * Adds the vendor's part of the inventory's software.
     *
     * @param described the GPUs that the vendor's labels speak of
     */
    VendorFacts.Software addSoftware(VendorFacts.Software others, List<ObservedGpu> described);
}
