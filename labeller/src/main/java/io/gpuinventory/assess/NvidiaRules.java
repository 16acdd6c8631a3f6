package io.gpuinventory.assess;

import io.gpuinventory.api.arch.CudaVersion;
import io.gpuinventory.api.inventory.CudaToolkit;
import io.gpuinventory.api.inventory.NvidiaSoftware;
import io.gpuinventory.api.inventory.Reason;
import io.gpuinventory.facts.ObservedGpu;
import io.gpuinventory.facts.Symptom;
import io.gpuinventory.facts.VendorFacts;
import java.util.Comparator;
import java.util.List;
import java.util.Optional;
import java.util.function.ToIntFunction;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** The driver's versions, and the toolkits on the host. */
final class NvidiaRules implements VendorRules {
    private final @Nullable NvidiaSoftware software;

    NvidiaRules(@Nullable NvidiaSoftware seen, @Nullable NvidiaSoftware before) {
        software = Optional.ofNullable(recalled(seen, before))
                .map(NvidiaRules::withSelectedToolkit)
                .orElse(null);
    }

    @Override
    public Stream<Symptom> symptoms(ObservedGpu gpu, PreviousGpu previousGpu) {
        return Stream.ofNullable(software).flatMap(nvidia -> toolkitNewerThanDriver(nvidia).stream());
    }

    @Override
    public VendorFacts.Software addSoftware(VendorFacts.Software others, List<ObservedGpu> described) {
        return new VendorFacts.Software(software, others.amd(), null);
    }

    private static Optional<Symptom> toolkitNewerThanDriver(NvidiaSoftware nvidia) {
        if (nvidia.toolkits().isEmpty() || nvidia.toolkits().stream().anyMatch(CudaToolkit::selected)) {
            return Optional.empty();
        }
        return nvidia.cuda()
                .map(cuda -> new Symptom(
                                Reason.TOOLKIT_NEWER_THAN_DRIVER,
                                "The driver runs CUDA " + cuda
                                        + ", and every toolkit on the host has a newer major version.")
                        .withRemedy(Reason.TOOLKIT_NEWER_THAN_DRIVER
                                .remedy()
                                .replace("<cuda>", cuda.major() + "-" + cuda.minor())));
    }

    private static @Nullable NvidiaSoftware recalled(@Nullable NvidiaSoftware seen, @Nullable NvidiaSoftware before) {
        if (seen == null || before == null) {
            return seen != null ? seen : before;
        }
        return new NvidiaSoftware(
                seen.driverVersion() != null ? seen.driverVersion() : before.driverVersion(),
                seen.cudaVersion() != null ? seen.cudaVersion() : before.cudaVersion(),
                seen.toolkits());
    }

    /** The newest whose major version the driver runs; of equals, the one found first. */
    private static NvidiaSoftware withSelectedToolkit(NvidiaSoftware nvidia) {
        ToIntFunction<CudaToolkit> level = toolkit -> Optional.ofNullable(toolkit.version())
                .flatMap(CudaVersion::parse)
                .map(CudaVersion::level)
                .orElse(0);
        Optional<CudaToolkit> selected = nvidia.cuda()
                .flatMap(driver -> nvidia.toolkits().stream()
                        .filter(toolkit -> level.applyAsInt(toolkit) / 1000 <= driver.major())
                        .max(Comparator.comparingInt(level)));
        List<CudaToolkit> toolkits = nvidia.toolkits().stream()
                .map(toolkit ->
                        new CudaToolkit(toolkit.version(), toolkit.path(), selected.equals(Optional.of(toolkit))))
                .toList();
        return new NvidiaSoftware(nvidia.driverVersion(), nvidia.cudaVersion(), toolkits);
    }
}
