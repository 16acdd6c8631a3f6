package io.gpuinventory.ledger;

import static java.util.Objects.requireNonNullElse;

import io.gpuinventory.profile.FleetDevices;
import io.gpuinventory.supply.Multiset;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;

/** What the nodes have found of their devices, and what follows from that for every profile's DeviceClass. */
final class FleetDeviceRegister {
    private final Map<String, List<FleetDevices.Sighting>> byNode = new HashMap<>();
    private final Multiset<FleetDevices.Sighting> sightings = new Multiset<>();
    private FleetDevices devices = FleetDevices.of(Set.of());
    private boolean changed;

    void note(String node, List<FleetDevices.Sighting> now) {
        List<FleetDevices.Sighting> before =
                requireNonNullElse(now.isEmpty() ? byNode.remove(node) : byNode.put(node, now), List.of());
        if (!now.equals(before)) {
            before.forEach(old -> sightings.count(old, -1));
            now.forEach(fresh -> sightings.count(fresh, 1));
            changed = true;
        }
    }

    /** Returns whether the devices differ from those of the last time. */
    boolean settle() {
        FleetDevices fresh = changed ? FleetDevices.of(sightings.counts().keySet()) : devices;
        changed = false;
        if (fresh.equals(devices)) {
            return false;
        }
        devices = fresh;
        return true;
    }

    FleetDevices current() {
        return devices;
    }
}
