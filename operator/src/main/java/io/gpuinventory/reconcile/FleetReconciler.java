package io.gpuinventory.reconcile;

import io.gpuinventory.api.fleet.FleetStatus;
import io.gpuinventory.api.fleet.GpuFleet;
import io.gpuinventory.fleet.Fleet;
import io.gpuinventory.view.GpuNode;
import io.javaoperatorsdk.operator.api.reconciler.Context;
import io.javaoperatorsdk.operator.api.reconciler.ControllerConfiguration;
import io.javaoperatorsdk.operator.api.reconciler.EventSourceContext;
import io.javaoperatorsdk.operator.api.reconciler.Reconciler;
import io.javaoperatorsdk.operator.api.reconciler.UpdateControl;
import io.javaoperatorsdk.operator.processing.event.source.EventSource;
import java.time.Duration;
import java.time.Instant;
import java.time.InstantSource;
import java.util.List;

/**
 * Works out all that should be from the cache, and writes the difference. One pass serves the whole cluster, since
 * pools, profiles and the fleet each depend on every node.
 */
@ControllerConfiguration(name = "fleet")
final class FleetReconciler implements Reconciler<GpuFleet> {
    private static final Duration AGAIN = Duration.ofMillis(500);

    private final ClusterCache cache;
    private final ChangeSource changes;
    private final Writes writes;
    private final InstantSource clock;
    private volatile boolean settled;

    FleetReconciler(ClusterCache cache, ChangeSource changes, Writes writes, InstantSource clock) {
        this.cache = cache;
        this.changes = changes;
        this.writes = writes;
        this.clock = clock;
    }

    @Override
    public List<EventSource<?, GpuFleet>> prepareEventSources(EventSourceContext<GpuFleet> context) {
        return List.of(changes);
    }

    @Override
    public UpdateControl<GpuFleet> reconcile(GpuFleet primary, Context<GpuFleet> context) {
        settled = cache.live() && pass(clock.instant());
        return settled
                ? UpdateControl.noUpdate()
                : UpdateControl.<GpuFleet>noUpdate().rescheduleAfter(AGAIN);
    }

    /** Whether the last pass found nothing to write. */
    boolean settled() {
        return settled;
    }

    private boolean pass(Instant now) {
        List<GpuNode> nodes = cache.gpuNodes();
        new PoolWriter(cache, writes).sync(nodes, now);
        cache.fleets
                .get(GpuFleet.NAME)
                .ifPresent(seen -> writes.status(
                        new GpuFleet(),
                        GpuFleet.NAME,
                        seen,
                        Fleet.status(nodes, seen.view().conditions(FleetStatus::conditions), now)));
        return writes.settle();
    }
}
