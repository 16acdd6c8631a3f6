package io.gpuinventory.api.arch;

import java.util.List;
import java.util.Locale;
import java.util.Optional;
import java.util.function.Function;

/** The instruction set that code for a GPU is built for. {@code toString} gives its label value. */
public sealed interface GpuArch permits Sm, Gfx {
    /** The number formats that have labels, oldest first. */
    List<String> FEATURES = List.of("bf16", "fp8", "fp4");

    /** Reads sm_90, 9.0 or gfx942, in any letter case. */
    static Optional<GpuArch> parse(String text) {
        String name = text.strip().toLowerCase(Locale.ROOT);
        return Sm.parse(name).map(GpuArch.class::cast).or(() -> Gfx.parse(name));
    }

    /** Empty for an architecture that is newer than our tables. */
    Optional<String> family();

    List<String> features();

    /** Chooses by vendor. It stands for a switch on this sealed type, which Java 17 lacks: a third vendor would break every caller. */
    <T> T match(Function<Sm, T> nvidia, Function<Gfx, T> amd);
}
