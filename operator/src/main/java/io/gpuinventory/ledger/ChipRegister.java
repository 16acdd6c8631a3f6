package io.gpuinventory.ledger;

import static java.util.Objects.requireNonNullElse;

import io.gpuinventory.profile.AmdChips;
import io.gpuinventory.supply.Tally;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;

/** What the nodes have found of AMD's chips, and what follows from that for every profile's DeviceClass. */
final class ChipRegister {
    private final Map<String, List<AmdChips.Sighting>> byNode = new HashMap<>();
    private final Tally<AmdChips.Sighting> sightings = new Tally<>();
    private AmdChips chips = AmdChips.of(Set.of());
    private boolean changed;

    void sight(String node, List<AmdChips.Sighting> now) {
        List<AmdChips.Sighting> before =
                requireNonNullElse(now.isEmpty() ? byNode.remove(node) : byNode.put(node, now), List.of());
        if (!now.equals(before)) {
            before.forEach(old -> sightings.count(old, -1));
            now.forEach(fresh -> sightings.count(fresh, 1));
            changed = true;
        }
    }

    /** Returns whether the chips differ from those of the last time. */
    boolean settle() {
        AmdChips fresh = changed ? AmdChips.of(sightings.counts().keySet()) : chips;
        changed = false;
        if (fresh.equals(chips)) {
            return false;
        }
        chips = fresh;
        return true;
    }

    AmdChips current() {
        return chips;
    }
}
