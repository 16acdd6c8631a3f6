package io.gpuinventory.view;

import io.gpuinventory.api.arch.MemorySize;
import io.gpuinventory.api.inventory.Candidates;
import io.gpuinventory.api.inventory.Host;
import io.gpuinventory.api.inventory.InventoryStatus;
import io.gpuinventory.api.inventory.RdmaFabric;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/**
 * What a node is built with, for comparing it with its peers.
 *
 * @param machine its cores and memory; null if they are not known
 * @param ports those of its fabric that are active
 * @param gbps 0 without a fabric
 */
public record NodeEquipment(String model, @Nullable String machine, int gpus, int ports, int gbps) {
    private static final Interner<NodeEquipment> EQUIPMENT = new Interner<>();

    /** Empty for a node without one known model. Lost and ignored cards count, since those have findings of their own. */
    static Optional<NodeEquipment> of(InventoryStatus status) {
        Candidates cards = Candidates.among(status.gpus());
        Optional<RdmaFabric> fabric = status.rdmaFabric();
        return Candidates.of(status)
                .common(gpu -> gpu.model() != null ? gpu.model() : InventoryLimits.word(gpu.product()))
                .filter(model -> !model.equals(Candidates.MIXED))
                .map(model -> EQUIPMENT.of(new NodeEquipment(
                        model,
                        machine(status.host()),
                        cards.all().size(),
                        fabric.map(RdmaFabric::activePorts).orElse(0),
                        fabric.map(RdmaFabric::gbps).orElse(0))));
    }

    private static @Nullable String machine(@Nullable Host host) {
        return host == null || host.logicalCores() == null || host.memoryBytes() == null
                ? null
                : host.logicalCores() + " cores, " + installedGib(host.memoryBytes()) + " GiB";
    }

    /** The kernel keeps a few percent that differ from boot to boot, so this rounds up to 64, 96, 128, 192 and so on. */
    private static long installedGib(long bytes) {
        long gib = bytes / MemorySize.GIB + 1;
        long power = Long.highestOneBit(gib);
        return gib == power ? power : gib <= power + power / 2 ? power + power / 2 : 2 * power;
    }
}
