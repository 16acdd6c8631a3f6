package io.gpuinventory.facts;

import io.gpuinventory.api.inventory.Reason;
import io.gpuinventory.api.inventory.Vendor;
import io.gpuinventory.api.inventory.Verdict;
import org.jspecify.annotations.Nullable;

/**
 * What one line of the kernel log says about a GPU.
 *
 * @param address that of the GPU's first function; null where the line names no GPU
 * @param symptom null for a line that only counts, or only mends
 * @param xid the code, if the line is an Xid
 * @param excerpt a line that means the same, with nothing in it that a workload or a user chose
 */
public record LogLine(
        Vendor vendor,
        @Nullable PciAddress address,
        Effect effect,
        @Nullable Symptom symptom,
        @Nullable Integer xid,
        String excerpt) {

    public enum Effect {
        NONE,
        /** It begins a finding, unless the GPU has one of that reason: the first event is the likely cause. */
        BEGINS,
        /** It gives such a finding its own remedy, since the first would not be enough. */
        ESCALATES,
        /** It begins a warning of a reset, which becomes a fault if the reset never ends. */
        RESETS,
        /** It says that the GPU has recovered. */
        MENDS
    }

    /** A link's trouble that names no GPU is a switch's. Any other line is about one GPU, named or not. */
    public boolean ofOneGpu() {
        return address != null || symptom == null || symptom.reason() != Reason.LINK_DEGRADED;
    }

    public boolean fault() {
        return symptom != null && symptom.verdict() == Verdict.FALSE;
    }

    /** Whether it tells that the GPU has failed, is being reset, or has recovered. */
    public boolean decisive() {
        return fault() || effect == Effect.RESETS || effect == Effect.MENDS;
    }
}
