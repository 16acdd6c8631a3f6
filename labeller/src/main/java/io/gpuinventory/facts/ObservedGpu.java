package io.gpuinventory.facts;

import io.gpuinventory.api.inventory.Gpu;
import io.gpuinventory.api.inventory.Reason;
import io.gpuinventory.host.FileInfo;
import java.util.List;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/**
 * A GPU as a probe saw it. Its description has no verdict yet.
 *
 * @param devices the device files that a workload must open
 * @param details null unless its driver answered for it
 * @param unheard the sources that gave no answer, so that what they showed before still stands
 */
public record ObservedGpu(
        Gpu description,
        List<Symptom> symptoms,
        List<FileInfo> devices,
        @Nullable Long freeBytes,
        @Nullable Details details,
        Set<Source> unheard,
        Vitals vitals) {

    public ObservedGpu(
            Gpu description,
            List<Symptom> symptoms,
            List<FileInfo> devices,
            @Nullable Long freeBytes,
            @Nullable Details details) {
        this(description, symptoms, devices, freeBytes, details, Set.of(), Vitals.NONE);
    }

    /** One that the probe could not look at, or did not find. */
    public static ObservedGpu unseen(Gpu description, Symptom why, Set<Source> unheard) {
        return new ObservedGpu(description, List.of(why), List.of(), null, null, unheard, Vitals.NONE);
    }

    public ObservedGpu describedAs(Gpu other) {
        return new ObservedGpu(other, symptoms, devices, freeBytes, details, unheard, vitals);
    }

    public ObservedGpu withSymptoms(List<Symptom> others) {
        return new ObservedGpu(description, others, devices, freeBytes, details, unheard, vitals);
    }

    public boolean shows(Reason reason) {
        return symptoms.stream().anyMatch(symptom -> symptom.reason() == reason);
    }

    /** Whether it was seen on the bus, held by its vendor's driver. */
    public boolean driven() {
        return !unheard.contains(Source.BUS) && symptoms.stream().noneMatch(symptom -> symptom.source() == Source.BUS);
    }
}
