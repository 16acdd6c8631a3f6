package io.gpuinventory.hardware;

import static java.util.Objects.requireNonNullElse;

import io.gpuinventory.api.arch.BuildTarget;
import io.gpuinventory.api.arch.CudaVersion;
import io.gpuinventory.api.arch.GpuArch;
import io.gpuinventory.api.arch.Sm;
import java.util.Set;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** The rules of what code runs on which GPU, for profiles and for images alike. */
public final class RunsWhere {
    /** For when the driver is not in question. */
    public static final CudaVersion NEW_ENOUGH = new CudaVersion(99, 0);

    public static final CudaVersion JETSON_RUNS_DESKTOP_CUBINS = new CudaVersion(13, 2);

    private static final Set<Integer> JETSONS = Set.of(53, 62, 72, 87);

    private RunsWhere() {}

    /**
     * Whether the GPU can take the code, given a driver that can load it.
     *
     * @param cuda what the code was built with
     * @param driver the newest CUDA that the driver supports
     */
    public static boolean fits(
            BuildTarget target, GpuArch gpu, @Nullable CudaVersion cuda, @Nullable CudaVersion driver) {
        return gpu.match(
                sm -> target instanceof BuildTarget.Cuda code && fits(code, sm, cuda, driver),
                gfx -> target instanceof BuildTarget.Rocm rocm
                        && (rocm.name().equals(gfx.toString())
                                || gfx.generic().filter(rocm.name()::equals).isPresent()));
    }

    /** Cubins need a driver of their major version, and PTX one of its own version. */
    public static CudaVersion oldestDriver(CudaVersion cuda, boolean ptx) {
        return ptx ? cuda : new CudaVersion(cuda.major(), 0);
    }

    /** As nvcc and hipcc spell it, and as a profile takes it. */
    public static String nameOf(BuildTarget target) {
        if (target instanceof BuildTarget.Cuda cuda) {
            return (cuda.ptx() ? "compute_" : "sm_")
                    + cuda.sm().level()
                    + switch (cuda.scope()) {
                        case USUAL -> "";
                        case EXACT -> "a";
                        case FAMILY -> "f";
                    };
        }
        return ((BuildTarget.Rocm) target).name();
    }

    private static boolean fits(
            BuildTarget.Cuda target, Sm gpu, @Nullable CudaVersion cuda, @Nullable CudaVersion driver) {
        Sm built = target.sm();
        boolean sameFamily = built.major() == gpu.major() && built.minor() <= gpu.minor();
        return built.equals(gpu)
                || switch (target.scope()) {
                    case EXACT -> false;
                    case FAMILY -> sameFamily;
                    case USUAL ->
                        target.ptx()
                                ? built.compareTo(gpu) < 0
                                : sameFamily
                                        && !JETSONS.contains(built.level())
                                        && takesDesktopCubins(gpu, cuda, driver);
                };
    }

    private static boolean takesDesktopCubins(Sm gpu, @Nullable CudaVersion cuda, @Nullable CudaVersion driver) {
        boolean lifted = gpu.major() >= 7
                && driver != null
                && Stream.of(driver, requireNonNullElse(cuda, driver))
                        .allMatch(version -> version.compareTo(JETSON_RUNS_DESKTOP_CUBINS) >= 0);
        return lifted || !JETSONS.contains(gpu.level());
    }
}
