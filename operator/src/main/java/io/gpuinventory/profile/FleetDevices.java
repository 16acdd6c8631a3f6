package io.gpuinventory.profile;

import static java.util.stream.Collectors.toMap;
import static java.util.stream.Collectors.toSet;

import io.gpuinventory.api.arch.Sm;
import io.gpuinventory.api.inventory.Vendor;
import io.gpuinventory.dra.DraDriver;
import io.gpuinventory.supply.DraSupply;
import io.gpuinventory.view.DeviceKind;
import io.gpuinventory.view.InventoryView;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * What the nodes know that a published device does not say, and that every profile's DeviceClass depends on.
 *
 * @param anyShared whether a driver lets several claims have one device, which shows that the API server knows that field
 * @param unstatedMemory for NVIDIA's devices that publish no memory, such as a GB10: the least that a node has found for each architecture
 */
public record FleetDevices(AmdChips amdChips, boolean anyShared, Map<Sm, Long> unstatedMemory) {
    private static final int MAX_UNSTATED = 16;

    /** What one node adds. */
    public sealed interface Sighting permits AmdChips.ChipSighting, SharedDevice, UnstatedMemory {}

    record SharedDevice() implements Sighting {}

    record UnstatedMemory(Sm arch, long bytes) implements Sighting {}

    public static List<Sighting> sightings(@Nullable InventoryView inventory, DraSupply dra) {
        long memory = Stream.ofNullable(inventory)
                .flatMap(known -> known.vendors().stream())
                .filter(gpus -> gpus.vendor() == Vendor.NVIDIA)
                .findFirst()
                .map(gpus -> gpus.hardware().deviceMemoryBytes())
                .orElse(0L);
        List<Sighting> sightings =
                new ArrayList<>(inventory == null ? List.of() : AmdChips.ChipSighting.on(inventory, dra));
        List<DeviceKind> kinds = dra.deviceStates().stream()
                .map(deviceState -> deviceState.deviceType().kind())
                .distinct()
                .toList();
        if (kinds.stream().anyMatch(DeviceKind::shared)) {
            sightings.add(new SharedDevice());
        }
        kinds.stream()
                .filter(kind -> memory > 0 && kind.form() == DraDriver.Form.WHOLE && kind.memoryBytes() == 0)
                .flatMap(kind -> Stream.ofNullable(kind.capability()))
                .limit(1)
                .forEach(arch -> sightings.add(new UnstatedMemory(arch, memory)));
        return sightings;
    }

    public static FleetDevices of(Set<Sighting> fleet) {
        var memory = new TreeMap<Sm, Long>(Comparator.comparingInt(Sm::level));
        only(UnstatedMemory.class, fleet).forEach(seen -> memory.merge(seen.arch(), seen.bytes(), Math::min));
        return new FleetDevices(
                AmdChips.of(only(AmdChips.ChipSighting.class, fleet).collect(toSet())),
                fleet.contains(new SharedDevice()),
                memory.entrySet().stream().limit(MAX_UNSTATED).collect(toMap(Map.Entry::getKey, Map.Entry::getValue)));
    }

    private static <T> Stream<T> only(Class<T> type, Set<Sighting> fleet) {
        return fleet.stream().filter(type::isInstance).map(type::cast);
    }
}
