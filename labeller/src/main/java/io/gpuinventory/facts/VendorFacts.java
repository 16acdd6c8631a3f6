package io.gpuinventory.facts;

import io.gpuinventory.api.inventory.AmdSoftware;
import io.gpuinventory.api.inventory.NvidiaSoftware;
import io.gpuinventory.api.inventory.Reason;
import io.gpuinventory.api.inventory.Vendor;
import java.util.List;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * What one probe of one vendor saw.
 *
 * @param blindSpots why there may be more GPUs than these
 * @param notes files that were not as they should be, and cost a field
 */
public record VendorFacts(
        Vendor vendor,
        List<ObservedGpu> gpus,
        Software software,
        List<Symptom> blindSpots,
        List<String> notes,
        Stage stage) {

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
        return stage == Stage.FRESH ? new VendorFacts(vendor, gpus, software, blindSpots, notes, Stage.ASSESSED) : this;
    }

    public boolean shows(Reason reason) {
        return Stream.concat(blindSpots.stream(), gpus.stream().flatMap(gpu -> gpu.symptoms().stream()))
                .anyMatch(symptom -> symptom.reason() == reason);
    }
}
