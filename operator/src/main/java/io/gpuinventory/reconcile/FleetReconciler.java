package io.gpuinventory.reconcile;

import io.gpuinventory.api.Condition;
import io.gpuinventory.api.fleet.FleetStatus;
import io.gpuinventory.api.fleet.GpuFleet;
import io.gpuinventory.api.fleet.GpuProfile;
import io.gpuinventory.api.fleet.ProfileStatus;
import io.gpuinventory.fleet.Fleet;
import io.gpuinventory.profile.Profile;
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
import java.util.HashMap;
import java.util.List;
import java.util.Map;

/**
 * Works out all that should be from the cache, and writes the difference. One pass serves the whole cluster, since
 * pools, profiles and the fleet each depend on every node.
 */
@ControllerConfiguration(name = "fleet")
final class FleetReconciler implements Reconciler<GpuFleet> {
    private static final Duration AGAIN = Duration.ofMillis(100);
    /** Becoming stuck is the one change that no event announces. */
    private static final Duration WHILE_NODES_START = Duration.ofMinutes(1);

    private final ClusterCache cache;
    private final ChangeSource changes;
    private final Writes writes;
    private final NodeWriter nodeWriter;
    private final InstantSource clock;
    private volatile boolean settled;

    FleetReconciler(
            ClusterCache cache, ChangeSource changes, Writes writes, NodeWriter nodeWriter, InstantSource clock) {
        this.cache = cache;
        this.changes = changes;
        this.writes = writes;
        this.nodeWriter = nodeWriter;
        this.clock = clock;
    }

    @Override
    public List<EventSource<?, GpuFleet>> prepareEventSources(EventSourceContext<GpuFleet> context) {
        return List.of(changes);
    }

    @Override
    public UpdateControl<GpuFleet> reconcile(GpuFleet primary, Context<GpuFleet> context) {
        UpdateControl<GpuFleet> done = UpdateControl.noUpdate();
        if (!cache.live()) {
            return done.rescheduleAfter(Writes.RECHECK);
        }
        Instant now = clock.instant();
        List<GpuNode> nodes = cache.gpuNodes();
        new PoolWriter(cache, writes).sync(nodes, now);
        cache.fleets
                .get(GpuFleet.NAME)
                .ifPresent(seen -> writes.status(
                        new GpuFleet(),
                        GpuFleet.NAME,
                        seen,
                        Fleet.status(
                                nodes, new Condition.Stamp(seen.view().conditions(FleetStatus::conditions), now))));
        NodeWriter.Rest rest = nodeWriter.sync(nodes, syncProfiles(nodes, now), now);
        settled = writes.settle();
        if (rest == NodeWriter.Rest.MORE_TO_WRITE) {
            return done.rescheduleAfter(AGAIN);
        }
        return !settled
                ? done.rescheduleAfter(Writes.RECHECK)
                : rest == NodeWriter.Rest.NODES_STARTING ? done.rescheduleAfter(WHILE_NODES_START) : done;
    }

    /** Whether the last pass found nothing to write. */
    boolean settled() {
        return settled;
    }

    private Map<String, Profile.Result> syncProfiles(List<GpuNode> nodes, Instant now) {
        var results = new HashMap<String, Profile.Result>();
        cache.profiles.snapshot().forEach((name, seen) -> {
            Profile.Result result = Profile.evaluate(
                    name,
                    seen.view().spec(),
                    nodes,
                    cache.hints(),
                    new Condition.Stamp(
                            seen.view().conditions(ProfileStatus::conditions),
                            now,
                            seen.view().generation()));
            writes.status(new GpuProfile(), name, seen, result.status());
            results.put(name, result);
        });
        return results;
    }
}
