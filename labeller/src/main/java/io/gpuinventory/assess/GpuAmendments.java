package io.gpuinventory.assess;

import static java.util.stream.Collectors.toUnmodifiableSet;

import io.gpuinventory.api.inventory.Reason;
import io.gpuinventory.facts.ObservedGpu;
import io.gpuinventory.facts.Source;
import io.gpuinventory.facts.Symptom;
import java.util.Set;
import java.util.stream.Stream;

/** Changes what a probe saw of a GPU, where the rest of the node or its past knows better. */
final class GpuAmendments {
    private GpuAmendments() {}

    static ObservedGpu showing(ObservedGpu gpu, Symptom symptom) {
        return gpu.withSymptoms(
                Stream.concat(gpu.symptoms().stream(), Stream.of(symptom)).toList());
    }

    /** What the source showed before stands. */
    static ObservedGpu unheard(ObservedGpu gpu, Source source) {
        return with(gpu, Stream.concat(gpu.unheard().stream(), Stream.of(source)));
    }

    /** The reason is gone, and so is all that its source showed before. */
    static ObservedGpu excused(ObservedGpu gpu, Reason reason) {
        return with(
                gpu.withSymptoms(gpu.symptoms().stream()
                        .filter(symptom -> symptom.reason() != reason)
                        .toList()),
                gpu.unheard().stream().filter(source -> source != Source.usualFor(reason)));
    }

    /** A person has said that the GPU is mended, so a fault that stands only for want of a clean probe ends. */
    static ObservedGpu cleared(ObservedGpu gpu) {
        return PreviousInventory.blind(gpu)
                ? gpu
                : with(
                        gpu,
                        gpu.unheard().stream()
                                .filter(source -> !Set.of(
                                                Source.RECOVERY_ACTION, Source.NVML_DEVICE, Source.DRIVER_LIST)
                                        .contains(source)));
    }

    private static ObservedGpu with(ObservedGpu gpu, Stream<Source> unheard) {
        return new ObservedGpu(
                gpu.description(),
                gpu.symptoms(),
                gpu.devices(),
                gpu.freeBytes(),
                gpu.details(),
                unheard.collect(toUnmodifiableSet()),
                gpu.vitals());
    }
}
