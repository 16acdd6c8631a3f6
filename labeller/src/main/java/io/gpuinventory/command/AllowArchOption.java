package io.gpuinventory.command;

import io.gpuinventory.api.PlainText;
import io.gpuinventory.api.arch.GpuArch;
import java.util.ArrayList;
import java.util.List;
import java.util.Set;
import picocli.CommandLine.Option;

/** The architectures that the user has allowed. */
final class AllowArchOption {
    @Option(
            names = "--allow-arch",
            paramLabel = "ARCH",
            split = PlainText.LIST_SEPARATOR,
            splitSynopsisLabel = ",",
            converter = Converters.ToArch.class,
            description =
                    "Count AMD GPUs of these architectures as usable, though they are small iGPUs or too old for ROCm.")
    private List<GpuArch> archs = new ArrayList<>();

    Set<GpuArch> archs() {
        return Set.copyOf(archs);
    }
}
