package io.gpuinventory.image.verdict;

import io.gpuinventory.api.arch.BuildTarget;
import io.gpuinventory.api.arch.CudaVersion;
import io.gpuinventory.api.arch.GpuArch;
import io.gpuinventory.hardware.RunsWhere;
import io.gpuinventory.image.code.FileCode;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** One file with GPU code, or the kernels of one folder, of which a program picks those for its GPU. */
record CodeGroup(
        String path,
        LibraryRole role,
        String family,
        List<CodeUnit> units,
        @Nullable CudaVersion cuda) {
    /** A share of a file's bytes under this is side code. It was chosen on real builds of PyTorch, vLLM and NCCL. */
    private static final double NOTABLE = 0.05;

    /** How a part suits one GPU, from the best. */
    enum Fit {
        NATIVE,
        JIT,
        GAPS,
        LACKS
    }

    /** @param portable whether it has SPIR-V, which AMD's runtime compiles for any GPU */
    record CodeUnit(List<BuildTarget> targets, boolean portable, long bytes) {
        static CodeUnit of(List<String> names, long bytes) {
            return new CodeUnit(
                    names.stream()
                            .flatMap(name -> BuildTarget.parse(name).stream())
                            .flatMap(List::stream)
                            .toList(),
                    names.contains(FileCode.SPIRV),
                    bytes);
        }

        /** Kernels for one architecture's own instructions have a fallback elsewhere. */
        private boolean special() {
            return targets.stream()
                            .allMatch(target ->
                                    target instanceof BuildTarget.Cuda cuda && cuda.scope() != BuildTarget.Scope.USUAL)
                    && !portable;
        }

        private boolean isFor(GpuArch gpu) {
            return gpu.match(
                    sm -> targets.stream().anyMatch(BuildTarget.Cuda.class::isInstance),
                    gfx -> portable || targets.stream().anyMatch(BuildTarget.Rocm.class::isInstance));
        }
    }

    /** Whether it has any code for the GPU's vendor. */
    boolean concerns(GpuArch gpu) {
        return units.stream().anyMatch(unit -> unit.isFor(gpu));
    }

    Fit fit(GpuArch gpu, CudaVersion driver) {
        double all = 0;
        double loads = 0;
        double compiled = 0;
        double missing = 0;
        for (CodeUnit unit : units.stream().filter(each -> each.isFor(gpu)).toList()) {
            boolean direct = loads(unit, gpu, driver, false);
            boolean jit = !direct && (loads(unit, gpu, driver, true) || gpu.match(sm -> false, gfx -> unit.portable()));
            all += unit.bytes();
            loads += direct || jit ? unit.bytes() : 0;
            compiled += jit ? unit.bytes() : 0;
            missing += direct || jit || unit.special() ? 0 : unit.bytes();
        }
        if (all == 0 || loads < NOTABLE * all) {
            return Fit.LACKS;
        }
        if (role == LibraryRole.VENDOR || role == LibraryRole.BLAS) {
            return Fit.NATIVE;
        }
        return missing >= NOTABLE * all ? Fit.GAPS : compiled >= NOTABLE * all ? Fit.JIT : Fit.NATIVE;
    }

    private boolean loads(CodeUnit unit, GpuArch gpu, CudaVersion driver, boolean ptx) {
        boolean driverWillDo =
                gpu.match(sm -> cuda == null || driver.compareTo(RunsWhere.oldestDriver(cuda, ptx)) >= 0, gfx -> true);
        return driverWillDo
                && unit.targets().stream()
                        .anyMatch(target -> (target instanceof BuildTarget.Cuda own && own.ptx()) == ptx
                                && RunsWhere.fits(target, gpu, cuda, driver));
    }
}
