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
import io.gpuinventory.time.Deadline;
import io.gpuinventory.time.Ticker;
import io.javaoperatorsdk.operator.Operator;
import java.time.Duration;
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
    private final Ticker ticker;
    private final BooleanSupplier leading;
    private final ChangeSource changes = new ChangeSource(this::fleetExists);
    private final ClusterCache cache;
    private final FleetReconciler reconciler;
    private final NodeWriter nodeWriter;
    private final Operator sdk;
    private volatile Deadline cutOffTooLong;
    private Deadline nextCreation;

    /** @param leading asked before every write */
    public FleetOperator(
            KubernetesClient client,
            InstantSource clock,
            BooleanSupplier leading,
            MarkPolicy policy,
            int nodesPerSecond) {
        this(client, clock, Ticker.SYSTEM, leading, policy, nodesPerSecond);
    }

    /** @param clock dates conditions and Events; all waiting is by the ticker */
    public FleetOperator(
            KubernetesClient client,
            InstantSource clock,
            Ticker ticker,
            BooleanSupplier leading,
            MarkPolicy policy,
            int nodesPerSecond) {
        this.client = client;
        this.ticker = ticker;
        this.leading = leading;
        cutOffTooLong = ticker.in(CUT_OFF_TOO_LONG);
        nextCreation = ticker.in(Duration.ZERO);
        cache = new ClusterCache(client, changes::changed, ticker);
        sdk = new Operator(options -> options.withKubernetesClient(client)
                .withCloseClientOnStop(false)
                .withConcurrentReconciliationThreads(1));
        var writes = new Writes(client, cache, ticker, leading);
        nodeWriter = new NodeWriter(cache, writes, policy, nodesPerSecond, ticker);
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

    /** A restart is the last thing to try for a watch that stays broken. */
    @Override
    public boolean healthy() {
        if (cache.live()) {
            cutOffTooLong = ticker.in(CUT_OFF_TOO_LONG);
        }
        return !cutOffTooLong.passed();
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
        if (leading.getAsBoolean() && nextCreation.passed()) {
            nextCreation = ticker.in(Backoff.API.after(3));
            try {
                client.resource(Resources.named(new GpuFleet(), GpuFleet.NAME)).create();
            } catch (KubernetesClientException e) {
                LOG.warn("cannot make the GpuFleet: {}", ApiErrors.describe(e));
            }
        }
        return false;
    }
}
