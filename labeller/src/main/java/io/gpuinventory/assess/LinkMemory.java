package io.gpuinventory.assess;

import static java.util.Objects.requireNonNullElse;

import io.gpuinventory.api.PlainText;
import io.gpuinventory.api.inventory.Interconnect;
import io.gpuinventory.api.inventory.Reason;
import io.gpuinventory.api.inventory.Vendor;
import io.gpuinventory.api.labels.LabelKeys;
import io.gpuinventory.facts.GpuDraft;
import io.gpuinventory.facts.ObservedGpu;
import io.gpuinventory.facts.Source;
import io.gpuinventory.facts.Symptom;

/** Holds a GPU's NVLinks against the most that it has had, since no number is right for every machine of a model. */
final class LinkMemory {
    private LinkMemory() {}

    /** MIG turns the links off, so it starts the count anew. */
    static ObservedGpu compared(Vendor vendor, ObservedGpu seen, PreviousGpu previousGpu) {
        Interconnect had = previousGpu.gpu() == null ? null : previousGpu.gpu().interconnect();
        ObservedGpu gpu = had == null ? seen : inLastDomain(vendor, seen, had);
        Interconnect has = gpu.description().interconnect();
        if (had == null
                || had.links() == null
                || has == null
                || gpu.description().partitioned()) {
            return gpu;
        }
        int most = had.links();
        int up = requireNonNullElse(has.links(), 0);
        if (up >= most) {
            return gpu;
        }
        GpuDraft draft = GpuDraft.of(vendor, gpu.description());
        draft.interconnect = up == 0 ? had : new Interconnect(has.type(), has.group(), most);
        ObservedGpu kept = gpu.describedAs(draft.observed().description());
        Integer steady = gpu.vitals().steadyLinks();
        if (steady == null
                || steady >= most
                || gpu.symptoms().stream().anyMatch(symptom -> symptom.source() == Source.NVLINKS)) {
            return GpuAmendments.unheard(kept, Source.NVLINKS);
        }
        return GpuAmendments.showing(
                kept,
                new Symptom(
                                Reason.LINK_DEGRADED,
                                "The GPU has " + PlainText.count(up, "NVLink") + " up, and it had " + most
                                        + ". If the links were removed on purpose, set the annotation "
                                        + LabelKeys.CLEAR_FAULTS_ANNOTATION
                                        + " to a new value.")
                        .from(Source.NVLINKS));
    }

    /** A fabric that is starting, is unhealthy or does not answer names no clique. The GPU is in its last one until it names another. */
    private static ObservedGpu inLastDomain(Vendor vendor, ObservedGpu gpu, Interconnect had) {
        Interconnect has = gpu.description().interconnect();
        if (vendor != Vendor.NVIDIA
                || has == null
                || has.group() != null
                || had.group() == null
                || !has.type().equals(had.type())) {
            return gpu;
        }
        GpuDraft draft = GpuDraft.of(vendor, gpu.description());
        draft.interconnect = new Interconnect(has.type(), had.group(), has.links());
        return gpu.describedAs(draft.observed().description());
    }
}
