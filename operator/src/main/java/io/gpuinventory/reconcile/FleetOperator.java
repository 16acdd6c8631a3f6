package io.gpuinventory.reconcile;

import io.fabric8.kubernetes.client.KubernetesClient;
import io.fabric8.kubernetes.client.KubernetesClientException;
import io.gpuinventory.api.PlainText;
import io.gpuinventory.api.fleet.GpuFleet;
import io.gpuinventory.cluster.ApiErrors;
import io.gpuinventory.cluster.Backoff;
import io.gpuinventory.cluster.Metrics;
import io.gpuinventory.cluster.Resources;
import io.gpuinventory.cluster.StatusServer;
import io.gpuinventory.marks.MarkPolicy;
import io.javaoperatorsdk.operator.Operator;
import java.time.Duration;
import java.time.Instant;
import java.time.InstantSource;
import java.util.function.BooleanSupplier;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** The running operator. It watches from the start, so that a standby is warm, and writes once it is told to lead. */
public final class FleetOperator implements StatusServer.Subject, AutoCloseable {
    public static final int NODES_PER_SECOND = 200;

    private static final Logger LOG = LoggerFactory.getLogger(FleetOperator.class);
    private static final Duration CUT_OFF_TOO_LONG = Duration.ofMinutes(10);

    private final KubernetesClient client;
    private final InstantSource clock;
    private final BooleanSupplier leading;
    private final ChangeSource changes = new ChangeSource(this::fleetExists);
    private final ClusterCache cache;
    private final FleetReconciler reconciler;
    private final NodeWriter nodeWriter;
    private final Operator sdk;
    private volatile Instant lastLive;
    private Instant nextCreation = Instant.MIN;

    /** @param leading asked before every write */
    public FleetOperator(
            KubernetesClient client,
            InstantSource clock,
            BooleanSupplier leading,
            MarkPolicy policy,
            int nodesPerSecond) {
        this.client = client;
        this.clock = clock;
        this.leading = leading;
        lastLive = clock.instant();
        cache = new ClusterCache(client, changes::changed);
        sdk = new Operator(options -> options.withKubernetesClient(client)
                .withCloseClientOnStop(false)
                .withConcurrentReconciliationThreads(1));
        var writes = new Writes(client, clock, leading);
        nodeWriter = new NodeWriter(cache, writes, policy, nodesPerSecond);
        reconciler = new FleetReconciler(cache, changes, writes, nodeWriter, clock);
        sdk.register(reconciler);
    }

    /** Returns when the cache is whole. */
    public void watch() {
        cache.start().join();
    }

    public void lead() {
        sdk.start();
        changes.changed();
        LOG.info("keeping the fleet of {}", PlainText.count(cache.gpuNodes().size(), "probed node"));
    }

    /** Whether the last pass found nothing to write. */
    public boolean settled() {
        return reconciler.settled();
    }

    /** The SDK calls a disconnected informer healthy. A restart is the last thing to try for one that stays so. */
    @Override
    public boolean healthy() {
        if (cache.live()) {
            lastLive = clock.instant();
        }
        return clock.instant().isBefore(lastLive.plus(CUT_OFF_TOO_LONG));
    }

    @Override
    public boolean ready() {
        return cache.live();
    }

    @Override
    public void report(Metrics metrics) {
        boolean leads = leading.getAsBoolean();
        metrics.gauge("operator_leading", "1 in the operator that writes.", leads ? 1 : 0);
        if (leads) {
            FleetMetrics.report(metrics, cache);
        }
    }

    @Override
    public void close() {
        sdk.stop();
        nodeWriter.close();
        cache.close();
    }

    private boolean fleetExists() {
        if (cache.fleets.get(GpuFleet.NAME).isPresent()) {
            return true;
        }
        if (leading.getAsBoolean() && clock.instant().isAfter(nextCreation)) {
            nextCreation = clock.instant().plus(Backoff.API.after(3));
            try {
                client.resource(Resources.named(new GpuFleet(), GpuFleet.NAME)).create();
            } catch (KubernetesClientException e) {
                LOG.warn("cannot make the GpuFleet: {}", ApiErrors.describe(e));
            }
        }
        return false;
    }
}
