package io.gpuinventory.explain;

import io.gpuinventory.profile.Profile;
import io.gpuinventory.snapshot.ClusterSnapshot;
import io.gpuinventory.view.InventoryView;
import java.util.HashMap;
import java.util.Map;
import java.util.Optional;
import java.util.Set;

/** The snapshot's profiles, each parsed when it is first asked for. */
final class Profiles {
    private final ClusterSnapshot snapshot;
    private final Map<String, Profile> parsed = new HashMap<>();

    Profiles(ClusterSnapshot snapshot) {
        this.snapshot = snapshot;
    }

    Optional<Profile> named(String name) {
        return Optional.ofNullable(snapshot.profiles.get(name))
                .map(stored -> parsed.computeIfAbsent(name, absent -> Profile.of(stored)));
    }

    Set<String> names() {
        return snapshot.profiles.keySet();
    }

    /** Why it will not have a node; empty if it will. */
    static Optional<Cause> rejection(Profile profile, InventoryView inventory) {
        return profile.fault()
                .map(fault -> Cause.blocking("InvalidSpec", "Profile " + profile.name() + ": " + fault + ".", null))
                .or(() -> profile.judge(inventory.shape())
                        .rejection()
                        .map(rejection -> Cause.blocking(
                                rejection.reason(),
                                "Profile " + profile.name() + " rejects the node: " + rejection.message() + ".",
                                null)));
    }
}
