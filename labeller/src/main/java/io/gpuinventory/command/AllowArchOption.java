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
            description = "Use these small or old AMD GPUs all the same.")
    private List<GpuArch> archs = new ArrayList<>();

    Set<GpuArch> archs() {
        return Set.copyOf(archs);
    }
}
