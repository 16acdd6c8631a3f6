package io.gpuinventory.controller.fleet;

import io.gpuinventory.api.Condition;
import io.gpuinventory.api.fleet.FleetStatus;
import io.gpuinventory.api.fleet.GpuFleet;
import io.gpuinventory.cluster.Mirror;
import io.gpuinventory.cluster.Resources;
import io.gpuinventory.controller.ApiWriter;
import io.gpuinventory.controller.ClusterCache;
import io.gpuinventory.controller.Controller;
import io.gpuinventory.controller.ControllerContext;
import io.gpuinventory.controller.KeyQueue;
import io.gpuinventory.ledger.LedgerChanges;
import java.time.Duration;
import java.util.List;
import java.util.Optional;

/** Makes the GpuFleet, and keeps its status. It is where the operator names its own problems, so it needs no other kind. */
public final class FleetController implements Controller {
    /** Admission reads the fleet, so it rests less than other statuses, and waits behind none. */
    private static final Duration REST = Duration.ofMillis(500);

    private final ControllerContext context;
    private List<Object> lastSeen = List.of();

    public FleetController(ControllerContext context) {
        this.context = context;
    }

    @Override
    public Settings settings() {
        return new Settings("fleet", 1, List.of(context.cache().fleets));
    }

    @Override
    public void enqueue(LedgerChanges changes, KeyQueue queue) {
        ClusterCache cache = context.cache();
        List<Object> seen = List.of(
                cache.fleets.get(GpuFleet.NAME).map(Mirror.Seen::resourceVersion),
                context.problems().get(),
                cache.current(cache.core()),
                cache.current(List.of(cache.profiles)));
        if (changes.fleet || !seen.equals(lastSeen)) {
            queue.add(GpuFleet.NAME);
        }
        lastSeen = seen;
    }

    /** What follows from a kind that cannot be watched stays as it is stored. */
    @Override
    public Optional<Duration> reconcile(String name, KeyQueue queue) throws InterruptedException {
        ClusterCache cache = context.cache();
        var seen = cache.fleets.get(name).orElse(null);
        if (seen == null) {
            return context.writes()
                    .write(
                            "GpuFleet " + name,
                            null,
                            "there",
                            client -> client.resource(Resources.named(new GpuFleet(), name))
                                    .create());
        }
        // The watch may come back between two calls of enqueue, which would then see no change.
        boolean current = cache.current(cache.core());
        boolean profilesCurrent = cache.current(List.of(cache.profiles));
        if (!current || !profilesCurrent) {
            queue.addAfter(name, ApiWriter.RECHECK);
        }
        FleetStatus stored = seen.view().status();
        FleetStatus counts = current
                ? context.ledger()
                        .fleet(new Condition.Stamp(
                                seen.view().conditions(FleetStatus::conditions),
                                context.clock().instant()))
                : stored;
        if (counts == null) {
            return Optional.of(ApiWriter.RECHECK);
        }
        var wanted = new FleetStatus(
                counts.nodeCount(),
                counts.gpuCount(),
                counts.usableGpuCount(),
                counts.problems(),
                counts.drivers(),
                counts.buildTargets(),
                counts.unusableNodes(),
                counts.unusableHostnames(),
                counts.remedies(),
                counts.renderGids(),
                counts.conditions(),
                counts.unusableNodesOmitted(),
                (stored == null || profilesCurrent ? counts : stored).steeredImages(),
                context.problems().get());
        return context.writes().status(new GpuFleet(), name, seen, wanted, REST, false);
    }
}
