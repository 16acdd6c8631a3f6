package io.gpuinventory.reconcile;

import io.fabric8.kubernetes.client.KubernetesClient;
import io.gpuinventory.api.PlainText;
import io.gpuinventory.cluster.Metrics;
import io.gpuinventory.cluster.StatusServer;
import io.gpuinventory.marks.MarkPolicy;
import io.gpuinventory.scan.ScanPolicy;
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

    private final Ticker ticker;
    private final BooleanSupplier leading;
    private final Dispatcher dispatcher;
    private final ClusterCache cache;
    private final Operator sdk;
    private volatile Deadline cutOffTooLong;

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
        this(client, clock, ticker, leading, policy, nodesPerSecond, ScanPolicy.NONE);
    }

    /** @param scanning which images of profiles are read, and by what pod */
    public FleetOperator(
            KubernetesClient client,
            InstantSource clock,
            Ticker ticker,
            BooleanSupplier leading,
            MarkPolicy policy,
            int nodesPerSecond,
            ScanPolicy scanning) {
        this.ticker = ticker;
        this.leading = leading;
        cutOffTooLong = ticker.in(CUT_OFF_TOO_LONG);
        dispatcher = new Dispatcher(client, clock, ticker, leading, policy, nodesPerSecond, scanning);
        cache = dispatcher.cache;
        sdk = new Operator(options -> options.withKubernetesClient(client)
                .withCloseClientOnStop(false)
                // Else a reconcile that is under way outlives the client.
                .withReconciliationTerminationTimeout(Duration.ofSeconds(2))
                .withConcurrentReconciliationThreads(2));
        sdk.register(dispatcher.profiles);
    }

    /** Returns when the cache is whole. */
    public void watch() {
        cache.start().join();
    }

    public void lead() {
        dispatcher.start();
        sdk.start();
        LOG.info(
                "keeping the fleet of {}",
                PlainText.count(cache.nodes.snapshot().size(), "node"));
    }

    /** Whether nothing is left to write. */
    public boolean settled() {
        return dispatcher.settled();
    }

    /** A restart is the last thing to try for a watch that stays broken. */
    @Override
    public boolean healthy() {
        if (cache.live()) {
            cutOffTooLong = ticker.in(CUT_OFF_TOO_LONG);
        }
        return !cutOffTooLong.passed() && dispatcher.alive();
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
            dispatcher.report(metrics);
        }
    }

    @Override
    public void close() {
        sdk.stop();
        dispatcher.close();
    }
}
