package io.gpuinventory.profile;

import io.gpuinventory.api.arch.BuildTarget;
import io.gpuinventory.api.arch.CudaVersion;
import io.gpuinventory.api.arch.Gfx;
import io.gpuinventory.api.arch.GpuArch;
import io.gpuinventory.api.arch.Sm;
import io.gpuinventory.api.inventory.Vendor;
import io.gpuinventory.hardware.RunsWhere;
import java.util.List;
import java.util.Optional;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * The GPU code that a profile names or an image has, and why a GPU cannot run it.
 *
 * @param spelling the targets as the user wrote them
 */
public record ImageBuild(
        List<BuildTarget> targets,
        String spelling,
        @Nullable CudaVersion cuda) {
    /** @param driver the newest CUDA that the node's driver supports */
    public Optional<Rejection> rejection(GpuArch arch, @Nullable CudaVersion driver) {
        return arch.match(sm -> onNvidia(sm, driver), this::onAmd);
    }

    /** The drivers' CUDA versions at which an answer can turn, oldest first. */
    List<CudaVersion> telltaleDrivers() {
        return Stream.concat(
                        Stream.of(RunsWhere.JETSON_RUNS_DESKTOP_CUBINS),
                        Stream.ofNullable(cuda).flatMap(own -> Stream.of(own, RunsWhere.oldestDriver(own, false))))
                .distinct()
                .sorted()
                .toList();
    }

    public boolean hasCodeFor(Vendor vendor) {
        return targets.stream().anyMatch(target -> switch (vendor) {
            case AMD -> target instanceof BuildTarget.Rocm;
            case NVIDIA -> target instanceof BuildTarget.Cuda;
        });
    }

    private Optional<Rejection> onNvidia(Sm gpu, @Nullable CudaVersion driver) {
        List<BuildTarget.Cuda> fitting = targets.stream()
                .filter(BuildTarget.Cuda.class::isInstance)
                .map(BuildTarget.Cuda.class::cast)
                .filter(target -> RunsWhere.fits(target, gpu, cuda, driver))
                .toList();
        if (!targets.isEmpty() && fitting.isEmpty()) {
            return Rejection.because("ArchNotInBuild", gpu + " runs none of " + spelling);
        }
        if (cuda == null) {
            return Optional.empty();
        }
        if (cuda.compareTo(gpu.lastCuda().orElse(cuda)) > 0) {
            return Rejection.because(
                    "ArchNotInBuild",
                    "CUDA " + cuda + " has no code for " + gpu + ": the last that does is "
                            + gpu.lastCuda().orElseThrow());
        }
        if (driver == null) {
            return Rejection.unknown("the driver's CUDA version is not known");
        }
        if (driver.compareTo(RunsWhere.oldestDriver(cuda, false)) < 0) {
            return Rejection.because(
                    "DriverTooOld",
                    "the driver runs CUDA up to " + driver + ", and the image needs " + cuda.major() + ".0 or newer");
        }
        boolean onlyPtx = !fitting.isEmpty() && fitting.stream().allMatch(BuildTarget.Cuda::ptx);
        return driver.compareTo(RunsWhere.oldestDriver(cuda, onlyPtx)) < 0
                ? Rejection.because(
                        "DriverTooOld",
                        gpu + " runs only the image's PTX, and a driver for CUDA " + driver + " cannot compile that of "
                                + cuda)
                : Optional.empty();
    }

    private Optional<Rejection> onAmd(Gfx gpu) {
        if (targets.isEmpty() || targets.stream().anyMatch(target -> RunsWhere.fits(target, gpu, null, null))) {
            return Optional.empty();
        }
        String viaOverride = gpu.overrideTarget()
                .map(Gfx::toString)
                .filter(this::has)
                .map(other -> "; it would run the " + other + " code only with HSA_OVERRIDE_GFX_VERSION="
                        + gpu.override().orElseThrow() + ", which is not supported. If you set that, add " + gpu
                        + " to builtFor")
                .orElse("");
        return Rejection.because("ArchNotInBuild", gpu + " runs none of " + spelling + viaOverride);
    }

    private boolean has(String rocmTarget) {
        return targets.contains(new BuildTarget.Rocm(rocmTarget));
    }
}
