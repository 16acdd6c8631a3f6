package io.gpuinventory.reconcile;

import io.gpuinventory.api.Condition;
import io.gpuinventory.api.fleet.FleetStatus;
import io.gpuinventory.api.fleet.GpuFleet;
import io.gpuinventory.cluster.Resources;
import io.gpuinventory.ledger.Ledger;
import java.time.Duration;
import java.time.InstantSource;
import java.util.Optional;

/** Makes the GpuFleet, and keeps its status. Admission reads it, so it waits behind no other write. */
record FleetWriter(ClusterCache cache, Ledger ledger, Writes writes, InstantSource clock) {
    static final Duration REST = Duration.ofMillis(500);

    Optional<Duration> sync(String name) throws InterruptedException {
        var seen = cache.fleets.get(name).orElse(null);
        if (seen == null) {
            return writes.write(
                    "GpuFleet " + name,
                    null,
                    "there",
                    client -> client.resource(Resources.named(new GpuFleet(), name))
                            .create());
        }
        var stamp = new Condition.Stamp(seen.view().conditions(FleetStatus::conditions), clock.instant());
        return writes.status(new GpuFleet(), name, seen, ledger.fleet(stamp), REST, false);
    }
}
