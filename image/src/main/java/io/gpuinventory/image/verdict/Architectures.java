package io.gpuinventory.image.verdict;

import static java.util.stream.Collectors.toCollection;
import static java.util.stream.Collectors.toMap;

import io.gpuinventory.api.PlainText;
import io.gpuinventory.api.arch.BuildTarget;
import io.gpuinventory.api.arch.CudaVersion;
import io.gpuinventory.api.arch.DataTable;
import io.gpuinventory.api.arch.Gfx;
import io.gpuinventory.api.arch.GpuArch;
import io.gpuinventory.hardware.RunsWhere;
import io.gpuinventory.image.code.FileCode;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.BiPredicate;
import java.util.stream.Stream;

/** The GPUs to judge an image for. */
public final class Architectures {
    /** Those of the data centre since Volta, and the recent consumer ones. */
    public static final List<GpuArch> COMMON = parsed(
            "sm_70 sm_75 sm_80 sm_86 sm_89 sm_90 sm_100 sm_120 gfx90a gfx942 gfx950 gfx1030 gfx1100 gfx1151 gfx1201");

    /** Every one that has been made, as far as we know. */
    public static final List<GpuArch> KNOWN = Stream.concat(
                    parsed(
                            "sm_30 sm_32 sm_35 sm_37 sm_50 sm_52 sm_53 sm_60 sm_61 sm_62 sm_70 sm_72 sm_75 sm_80 sm_86 sm_87 sm_88 sm_89 sm_90 sm_100 sm_101 sm_103 sm_107 sm_110 sm_120 sm_121 gfx803")
                            .stream(),
                    DataTable.rows(Gfx.class, "gfx-targets.txt").stream()
                            .flatMap(row -> parsed(row.get("target")).stream()))
            .toList();

    private Architectures() {}

    /** The targets that a profile needs so that it takes the GPUs that the image has code for, and no others. */
    public static List<String> builtFor(ImageCode image) {
        CudaVersion cuda = image.cuda().orElse(null);
        BiPredicate<BuildTarget, GpuArch> fits =
                (target, gpu) -> RunsWhere.fits(target, gpu, cuda, RunsWhere.NEW_ENOUGH);
        Map<GpuArch, ImageVerdict> verdicts = Stream.concat(
                        KNOWN.stream(), image.decidingTargets().stream().flatMap(target -> named(target).stream()))
                .distinct()
                .collect(toMap(
                        gpu -> gpu,
                        gpu -> image.judge(gpu, RunsWhere.NEW_ENOUGH).verdict()));
        List<BuildTarget> targets = image.decidingTargets().stream()
                .filter(target -> verdicts.entrySet().stream()
                        .allMatch(gpu -> gpu.getValue().hasCode() || !fits.test(target, gpu.getKey())))
                .collect(toCollection(ArrayList::new));
        // A target that promises too much, as one of a side unit does, gives way to the GPUs that it does serve.
        verdicts.forEach((gpu, verdict) -> {
            if (verdict.hasCode() && targets.stream().noneMatch(target -> fits.test(target, gpu))) {
                targets.add(gpu.<BuildTarget>match(
                        sm -> new BuildTarget.Cuda(sm, BuildTarget.Scope.EXACT, verdict == ImageVerdict.JIT),
                        gfx -> new BuildTarget.Rocm(gfx.toString())));
            }
        });
        return FileCode.sorted(targets.stream().map(RunsWhere::nameOf).toList());
    }

    private static Optional<GpuArch> named(BuildTarget target) {
        return target instanceof BuildTarget.Cuda cuda
                ? Optional.of(cuda.sm())
                : GpuArch.parse(RunsWhere.nameOf(target));
    }

    private static List<GpuArch> parsed(String names) {
        return PlainText.entries(names).stream()
                .map(name -> GpuArch.parse(name).orElseThrow())
                .toList();
    }
}
