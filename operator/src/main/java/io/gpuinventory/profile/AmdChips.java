package io.gpuinventory.profile;

import static java.util.Objects.requireNonNull;
import static java.util.stream.Collectors.groupingBy;
import static java.util.stream.Collectors.toMap;
import static java.util.stream.Collectors.toSet;

import io.gpuinventory.api.arch.Gfx;
import io.gpuinventory.api.inventory.Verdict;
import io.gpuinventory.hardware.AmdModels;
import io.gpuinventory.supply.DraSupply;
import io.gpuinventory.view.GpuView;
import io.gpuinventory.view.InventoryView;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;
import java.util.stream.Stream;

/** The AMD device ids that a DeviceClass may select, with their targets. AMD's driver publishes neither a target nor a verdict. */
public record AmdChips(Map<String, Set<Gfx>> targets) {
    /** An expression may have 10 KiB. */
    private static final int MAX_IDS = 600;

    private static final int MAX_OF_ONE_NODE = 8;
    private static final Map<String, Gfx> TABLE =
            AmdModels.targets().entrySet().stream().collect(toMap(row -> "0x" + row.getKey(), Map.Entry::getValue));

    /** What one node has found of a chip. */
    public record ChipSighting(GpuView.Chip chip, Verdict verdict, boolean published) implements FleetDevices.Sighting {
        public static List<ChipSighting> on(InventoryView inventory, DraSupply dra) {
            return inventory.each().stream()
                    .filter(gpu -> gpu.chip() != null)
                    .map(gpu -> new ChipSighting(
                            requireNonNull(gpu.chip()),
                            gpu.verdict(),
                            dra.deviceStates().stream().anyMatch(deviceState -> gpu.equals(deviceState.gpu()))))
                    .distinct()
                    .limit(MAX_OF_ONE_NODE)
                    .toList();
        }
    }

    /** The table speaks for the ids that it has, so that no node can change what they mean for the others. */
    public static AmdChips of(Set<ChipSighting> fleet) {
        Map<String, List<ChipSighting>> seen =
                fleet.stream().collect(groupingBy(sighting -> sighting.chip().deviceId()));
        var targets = new TreeMap<String, Set<Gfx>>();
        Stream.concat(TABLE.keySet().stream(), seen.keySet().stream().sorted())
                .distinct()
                .limit(MAX_IDS)
                .forEach(id -> {
                    List<ChipSighting> own = seen.getOrDefault(id, List.of());
                    Set<Gfx> all = TABLE.containsKey(id)
                            ? Set.of(TABLE.get(id))
                            : own.stream()
                                    .map(sighting -> sighting.chip().target())
                                    .collect(toSet());
                    if (all.stream().allMatch(target -> safe(target, own))) {
                        targets.put(id, all);
                    }
                });
        return new AmdChips(targets);
    }

    /** A class cannot tell one node's chip from another's. A sick card is for a taint rule to take out, but an iGPU is often never usable. */
    private static boolean safe(Gfx target, List<ChipSighting> sightings) {
        if (!target.supportedByRocm() || target.smallIntegrated()) {
            return !sightings.isEmpty() && sightings.stream().allMatch(sighting -> sighting.verdict() == Verdict.TRUE);
        }
        return !target.integrated()
                || sightings.stream()
                        .noneMatch(sighting -> sighting.published() && sighting.verdict() == Verdict.FALSE);
    }
}
