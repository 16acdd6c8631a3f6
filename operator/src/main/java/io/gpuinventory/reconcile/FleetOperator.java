package io.gpuinventory.reconcile;

import io.fabric8.kubernetes.client.KubernetesClient;
import io.gpuinventory.api.PlainText;
import io.gpuinventory.cluster.Metrics;
import io.gpuinventory.cluster.StatusServer;
import io.gpuinventory.controller.ClusterCache;
import io.gpuinventory.controller.ControllerContext;
import io.gpuinventory.controller.ControllerManager;
import io.gpuinventory.controller.RateLimiter;
import io.gpuinventory.controller.deviceclass.DeviceClassController;
import io.gpuinventory.controller.failedpod.FailedPodController;
import io.gpuinventory.controller.fleet.FleetController;
import io.gpuinventory.controller.heldpod.HeldPodController;
import io.gpuinventory.controller.image.ImageController;
import io.gpuinventory.controller.node.NodeConditionController;
import io.gpuinventory.controller.node.NodePlacementController;
import io.gpuinventory.controller.pool.PoolController;
import io.gpuinventory.controller.profile.ProfileController;
import io.gpuinventory.controller.repair.RepairController;
import io.gpuinventory.controller.startup.StuckStartupController;
import io.gpuinventory.controller.taintrule.TaintRuleController;
import io.gpuinventory.ledger.Ledger;
import io.gpuinventory.marks.MarkPolicy;
import io.gpuinventory.repair.RepairPolicy;
import io.gpuinventory.scan.ImageBook;
import io.gpuinventory.scan.ScanPolicy;
import io.gpuinventory.time.Deadline;
import io.gpuinventory.time.Ticker;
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
    private final MarkPolicy policy;
    private final ControllerManager manager;
    private final ClusterCache cache;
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

    /** @param scanning which images are read, and by what pod */
    public FleetOperator(
            KubernetesClient client,
            InstantSource clock,
            Ticker ticker,
            BooleanSupplier leading,
            MarkPolicy policy,
            int nodesPerSecond,
            ScanPolicy scanning) {
        this(client, clock, ticker, leading, policy, nodesPerSecond, scanning, RepairPolicy.OFF);
    }

    public FleetOperator(
            KubernetesClient client,
            InstantSource clock,
            Ticker ticker,
            BooleanSupplier leading,
            MarkPolicy policy,
            int nodesPerSecond,
            ScanPolicy scanning,
            RepairPolicy repair) {
        this.ticker = ticker;
        this.leading = leading;
        cutOffTooLong = ticker.in(CUT_OFF_TOO_LONG);
        this.policy = policy;
        manager = new ControllerManager(client, new Ledger(policy), clock, ticker, leading);
        ControllerContext context = manager.context();
        cache = context.cache();
        var images = new ImageBook(scanning);
        var nodeWrites = new RateLimiter(nodesPerSecond, ticker);
        manager.add(new NodePlacementController(context, nodeWrites))
                .add(new NodeConditionController(context, nodeWrites))
                .add(new FleetController(context))
                .add(new PoolController(context))
                .add(new ProfileController(context, images))
                .add(new DeviceClassController(context))
                .add(new TaintRuleController(context, new RateLimiter(nodesPerSecond, ticker)))
                .add(new HeldPodController(context, client, images, leading))
                .add(new FailedPodController(context))
                .add(new StuckStartupController(context, policy));
        if (scanning.scans()) {
            manager.add(new ImageController(context, client, images, leading));
        }

        if (repair.mode() != RepairPolicy.RepairMode.OFF) {
            manager.add(
                    new RepairController(context, client, repair, leading, new RateLimiter(nodesPerSecond, ticker)));
        }
    }

    /** Returns when the cache is whole, but for the kinds that cannot be watched. */
    public void watch() {
        cache.start().join();
    }

    public void lead() {
        manager.start();
        if (policy.taintDevices() && cache.ruleVersion().isEmpty()) {
            LOG.info("--taint-devices does nothing until the cluster serves DeviceTaintRule, and lets us watch it");
        }
        LOG.info(
                "keeping the fleet of {}",
                PlainText.count(cache.nodes.snapshot().size(), "node"));
    }

    /** Whether nothing is left to write. */
    public boolean settled() {
        return manager.settled();
    }

    /** A restart is the last thing to try for a watch that stays broken. */
    @Override
    public boolean healthy() {
        if (cache.coreLive()) {
            cutOffTooLong = ticker.in(CUT_OFF_TOO_LONG);
        }
        return !cutOffTooLong.passed() && manager.alive();
    }

    @Override
    public boolean ready() {
        return cache.coreLive();
    }

    @Override
    public void report(Metrics metrics) {
        boolean leads = leading.getAsBoolean();
        metrics.gauge("operator_leading", "1 in the operator that writes.", leads ? 1 : 0);
        if (leads) {
            FleetMetrics.report(metrics, cache);
            manager.report(metrics);
        }
    }

    @Override
    public void close() {

        manager.close();
    }
}
