package io.gpuinventory.reconcile;

import io.fabric8.kubernetes.client.KubernetesClient;
import io.gpuinventory.api.fleet.GpuFleet;
import io.gpuinventory.cluster.Events;
import io.gpuinventory.cluster.Metrics;
import io.gpuinventory.ledger.Ledger;
import io.gpuinventory.ledger.Touched;
import io.gpuinventory.marks.MarkPolicy;
import io.gpuinventory.marks.Taints;
import io.gpuinventory.scan.ScanPolicy;
import io.gpuinventory.time.Threads;
import io.gpuinventory.time.Ticker;
import java.time.Instant;
import java.time.InstantSource;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.Semaphore;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.concurrent.atomic.AtomicLong;
import java.util.function.BooleanSupplier;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Settles the ledger after each change, and hands what that touches to the queue of its kind. */
final class Dispatcher implements AutoCloseable {
    private static final Logger LOG = LoggerFactory.getLogger(Dispatcher.class);
    private static final int PARALLEL_NODE_WRITES = 8;
    private static final long GATHER_MILLIS = 20;

    /** The ledger's alarms are looked at this often. */
    private static final long TICK_MILLIS = 1000;

    final ClusterCache cache;
    final ProfileReconciler profiles;

    private final Ledger ledger;
    private final Taints taints;
    private final Writes writes;
    private final InstantSource clock;
    private final List<Backlog> backlogs = new ArrayList<>();
    private final Backlog profileBacklog;
    private final KeyedQueue nodes;
    private final KeyedQueue conditions;
    private final KeyedQueue pools;
    private final KeyedQueue fleet;
    private final KeyedQueue rules;
    private final KeyedQueue failedPods;
    private final KeyedQueue profilesBesideTheSdk;
    private final Semaphore wake = new Semaphore(0);
    private final AtomicLong changes = new AtomicLong(1);
    private final AtomicBoolean fleetChanged = new AtomicBoolean();
    private final Thread thread = Threads.daemon("dispatch", this::run);
    private List<Boolean> draServed = List.of();
    private volatile long dispatched;

    Dispatcher(
            KubernetesClient client,
            InstantSource clock,
            Ticker ticker,
            BooleanSupplier leading,
            MarkPolicy policy,
            int nodesPerSecond,
            ScanPolicy scanning) {
        this.clock = clock;
        ledger = new Ledger(policy);
        taints = new Taints(policy);
        profileBacklog = backlog("profile", ticker);
        cache = new ClusterCache(
                client, ledger, this::changed, () -> fleetChanged.set(true), profileBacklog::forget, ticker);
        writes = new Writes(client, cache::wrote, cache::renewWatches, ticker, leading);
        var nodeWriter = new NodeWriter(cache, ledger, writes, new Pace(nodesPerSecond, ticker), clock);
        BooleanSupplier current = cache::live;
        nodes = new KeyedQueue(backlog("node", ticker), PARALLEL_NODE_WRITES, current, nodeWriter::placement);
        // Labels and taints decide where pods go, so they come before conditions.
        conditions = new KeyedQueue(
                backlog("condition", ticker),
                PARALLEL_NODE_WRITES,
                () -> current.getAsBoolean() && nodes.idle(),
                nodeWriter::condition);
        pools = new KeyedQueue(backlog("pool", ticker), 2, current, new PoolWriter(cache, ledger, writes, clock)::sync);
        fleet = new KeyedQueue(
                backlog("fleet", ticker), 1, current, new FleetWriter(cache, ledger, writes, clock)::sync);
        rules = new KeyedQueue(
                backlog("rule", ticker),
                2,
                current,
                new RuleWriter(cache.dra, ledger, writes, new Pace(nodesPerSecond, ticker))::sync);
        failedPods = new KeyedQueue(
                backlog("pod-event", ticker),
                1,
                current,
                new FailedPodWriter(ledger, writes, new Pace(Writes.STATUSES_PER_SECOND, ticker), clock)::sync);
        profiles = new ProfileReconciler(
                cache,
                ledger,
                writes,
                new ImageScans(new ScanJobs(client, scanning, ticker), scanning, leading, ticker),
                profileBacklog,
                clock);
        profilesBesideTheSdk = new KeyedQueue(profileBacklog, 1, current, profiles::sync);
    }

    void start() {
        queues().forEach(KeyedQueue::start);
        thread.start();
        wake.release();
    }

    /** Whether every change has been dealt with, and nothing is left to write. */
    boolean settled() {
        long seen = dispatched;
        return backlogs.stream().allMatch(Backlog::isEmpty) && seen == changes.get();
    }

    void report(Metrics metrics) {
        backlogs.forEach(backlog -> backlog.report(metrics));
    }

    @Override
    public void close() {
        thread.interrupt();
        queues().forEach(KeyedQueue::close);
        cache.close();
    }

    boolean alive() {
        return thread.getState() != Thread.State.TERMINATED;
    }

    private Backlog backlog(String kind, Ticker ticker) {
        var backlog = new Backlog(kind, ticker);
        backlogs.add(backlog);
        return backlog;
    }

    private List<KeyedQueue> queues() {
        return List.of(nodes, conditions, pools, fleet, rules, failedPods, profilesBesideTheSdk);
    }

    private void changed() {
        changes.incrementAndGet();
        if (wake.availablePermits() == 0) {
            wake.release();
        }
    }

    private void run() {
        try {
            while (true) {
                if (wake.tryAcquire(TICK_MILLIS, TimeUnit.MILLISECONDS)) {
                    Thread.sleep(GATHER_MILLIS);
                    wake.drainPermits();
                }
                if (cache.live()) {
                    dispatch();
                }
            }
        } catch (InterruptedException e) {
            Thread.currentThread().interrupt();
        }
    }

    private void dispatch() {
        long upTo = changes.get();
        Instant now = clock.instant();
        ledger.hints(cache.hints());
        noteWhatIsServed();
        Touched touched = ledger.settle(now);
        if (fleetChanged.getAndSet(false) || touched.fleet) {
            fleet.add(GpuFleet.NAME);
        }
        touched.urgentNodes.forEach(nodes::addUrgent);
        touched.nodes.forEach(nodes::add);
        touched.conditions.forEach(conditions::add);
        touched.rules.forEach(rules::add);
        touched.failedPods.forEach(failedPods::add);
        touched.pools.forEach(pools::add);
        touched.profiles.stream().filter(name -> !profiles.touch(name)).forEach(profilesBesideTheSdk::add);
        if (!touched.stuck.isEmpty()) {
            Threads.daemon(
                            "events",
                            () -> touched.stuck.forEach(node -> writes.event(
                                    new Events.Notice(
                                            node.name(),
                                            node.node().uid(),
                                            true,
                                            "GpuStartupStuck",
                                            taints.whyStuck(node)),
                                    now)))
                    .start();
        }
        dispatched = upTo;
    }

    private void noteWhatIsServed() {
        List<Boolean> served = cache.dra.served();
        if (!served.equals(draServed)) {
            draServed = served;
            ledger.touchDraObjects();
            if (taints.policy().taintDevices() && cache.dra.ruleVersion().isEmpty()) {
                LOG.info("--taint-devices does nothing until the cluster serves DeviceTaintRule, and lets us watch it");
            }
        }
    }
}
