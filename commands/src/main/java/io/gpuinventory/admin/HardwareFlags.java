package io.gpuinventory.admin;

import io.gpuinventory.api.PlainText;
import io.gpuinventory.api.arch.CudaVersion;
import io.gpuinventory.api.arch.GpuArch;
import io.gpuinventory.terminal.CommandFailure;
import java.util.List;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/** Parses --arch and --driver-cuda, which inspect and status have alike. */
final class HardwareFlags {
    private HardwareFlags() {}

    static List<GpuArch> archs(List<String> lists) {
        return lists.stream()
                .flatMap(list -> PlainText.entries(list).stream())
                .map(name -> GpuArch.parse(name)
                        .orElseThrow(() -> CommandFailure.usage(
                                "--arch takes GPUs' architectures such as sm_90, 9.0 or gfx942, not '"
                                        + PlainText.line(name, 60) + "'")))
                .toList();
    }

    static Optional<CudaVersion> driver(@Nullable String version) {
        return Optional.ofNullable(version)
                .map(text -> CudaVersion.parse(text)
                        .orElseThrow(() -> CommandFailure.usage(
                                "--driver-cuda takes the CUDA version that nvidia-smi shows, such as 12.4")));
    }
}
