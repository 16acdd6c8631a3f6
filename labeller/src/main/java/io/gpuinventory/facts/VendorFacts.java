package io.gpuinventory.facts;

import io.gpuinventory.api.inventory.AmdSoftware;
import io.gpuinventory.api.inventory.NvidiaSoftware;
import io.gpuinventory.api.inventory.Reason;
import io.gpuinventory.api.inventory.Vendor;
import java.util.List;
import java.util.Set;
import java.util.function.UnaryOperator;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * What one probe of one vendor saw.
 *
 * @param blindSpots why there may be more GPUs than these; a tolerable one is no sign of a GPU by itself
 * @param notes files that were not as they should be, and cost a field
 * @param virtualFunctions the ids of devices that look like GPUs, and are parts of another
 * @param overdue whether the driver has been silent for longer than an earlier verdict may stand
 */
public record VendorFacts(
        Vendor vendor,
        List<ObservedGpu> gpus,
        Software software,
        List<Symptom> blindSpots,
        List<String> notes,
        Stage stage,
        Set<String> virtualFunctions,
        boolean overdue) {

    public VendorFacts(
            Vendor vendor,
            List<ObservedGpu> gpus,
            Software software,
            List<Symptom> blindSpots,
            List<String> notes,
            Stage stage) {
        this(vendor, gpus, software, blindSpots, notes, stage, Set.of(), false);
    }

    /** What a pending look says of each GPU that the driver has yet to answer for. */
    public static final Symptom NOT_ASKED_YET = new Symptom(Reason.PROBE_FAILED, "The driver has not answered yet.");

    public enum Stage {
        /** Only files were read; the driver has yet to be asked. */
        PENDING,
        FRESH,
        /** Assessed before, so that a failure in it is not counted twice. */
        ASSESSED
    }

    /** @param searchFault why a runtime that was not found may be there all the same */
    public record Software(
            @Nullable NvidiaSoftware nvidia,
            @Nullable AmdSoftware amd,
            @Nullable Symptom searchFault) {
        public static final Software UNKNOWN = new Software(null, null, null);
    }

    /** For a probe that broke down altogether. */
    public static VendorFacts failed(Vendor vendor, String message) {
        return new VendorFacts(
                vendor,
                List.of(),
                Software.UNKNOWN,
                List.of(new Symptom(Reason.PROBE_FAILED, message)),
                List.of(),
                Stage.FRESH);
    }

    public VendorFacts assessed() {
        return stage == Stage.FRESH
                ? new VendorFacts(vendor, gpus, software, blindSpots, notes, Stage.ASSESSED, virtualFunctions, overdue)
                : this;
    }

    public VendorFacts withOverdue(boolean late) {
        return new VendorFacts(vendor, gpus, software, blindSpots, notes, stage, virtualFunctions, late);
    }

    /** Says of a pending look that the driver will not be asked for now. */
    public VendorFacts paused() {
        if (stage != Stage.PENDING) {
            return this;
        }
        var pause = new Symptom(
                Reason.PROBE_PAUSED,
                "NVIDIA's operator has paused its device plugin here, so the driver is not probed. The last verdict is kept for 30 minutes.");
        UnaryOperator<List<Symptom>> explained = symptoms -> symptoms.stream()
                .map(symptom -> symptom.equals(NOT_ASKED_YET) ? pause : symptom)
                .toList();
        return new VendorFacts(
                vendor,
                gpus.stream()
                        .map(gpu -> gpu.withSymptoms(explained.apply(gpu.symptoms())))
                        .toList(),
                software,
                explained.apply(blindSpots),
                notes,
                stage,
                virtualFunctions,
                overdue);
    }

    public boolean shows(Reason reason) {
        return Stream.concat(blindSpots.stream(), gpus.stream().flatMap(gpu -> gpu.symptoms().stream()))
                .anyMatch(symptom -> symptom.reason() == reason);
    }
}
