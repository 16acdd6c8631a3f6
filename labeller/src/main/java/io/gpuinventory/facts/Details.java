package io.gpuinventory.facts;

import java.util.List;
import org.jspecify.annotations.Nullable;

/** What a driver says of a GPU beyond its inventory. Only the vendors' own labels need it. */
public sealed interface Details {

    /** @param pciClass with its subclass and interface, as in 0x030200 */
    record Nvidia(@Nullable String machine, @Nullable Integer pciClass, boolean migCapable, List<MigInstance> instances)
            implements Details {}

    /** @param attributes MiB, GPU slices, compute slices, SMs, then the copy, decoder, encoder, JPEG and OFA engines */
    record MigInstance(String profile, List<Long> attributes) {}

    /** @param nodes one for each partition, or one for a whole GPU */
    record Amd(
            List<AmdNode> nodes,
            @Nullable String computeMode,
            @Nullable String memoryMode,
            boolean computeModes,
            boolean memoryModes,
            @Nullable String sourceVersion)
            implements Details {}

    record AmdNode(
            @Nullable Long simds,
            @Nullable Integer computeUnits,
            @Nullable Long memoryBytes) {}
}
