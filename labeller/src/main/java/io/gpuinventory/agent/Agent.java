package io.gpuinventory.agent;

import static java.util.Objects.requireNonNull;
import static java.util.stream.Collectors.groupingBy;

import io.fabric8.kubernetes.api.model.Node;
import io.fabric8.kubernetes.client.KubernetesClientException;
import io.gpuinventory.api.inventory.GpuInventory;
import io.gpuinventory.api.inventory.InventoryStatus;
import io.gpuinventory.api.inventory.Vendor;
import io.gpuinventory.cluster.ApiErrors;
import io.gpuinventory.cluster.Backoff;
import io.gpuinventory.cluster.Metrics;
import io.gpuinventory.cluster.Mirror;
import io.gpuinventory.cluster.StatusServer;
import io.gpuinventory.facts.Facts;
import io.gpuinventory.facts.RdmaFacts;
import io.gpuinventory.facts.VendorFacts;
import io.gpuinventory.probe.VendorProbe;
import io.gpuinventory.publish.OwnNode;
import io.gpuinventory.publish.StoredInventory;
import io.gpuinventory.terminal.CommandFailure;
import io.gpuinventory.time.Deadline;
import io.gpuinventory.time.Threads;
import io.gpuinventory.time.Ticker;
import java.time.Duration;
import java.util.ArrayList;
import java.util.EnumMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.Semaphore;
import java.util.concurrent.TimeUnit;
import java.util.stream.Stream;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** The running labeller: it watches the host, its Node and its inventory, and publishes when any of them changes. */
public final class Agent implements StatusServer.Subject, AutoCloseable {

    public static final Duration TICK = Duration.ofSeconds(1);
    public static final Duration PROBE_INTERVAL = Duration.ofMinutes(1);

    private static final Logger LOG = LoggerFactory.getLogger(Agent.class);

    /** How long a slow driver may hold up the first labels of another vendor's GPUs. */
    private static final Duration FIRST_ANSWER = Duration.ofSeconds(5);

    private static final Duration LONGEST_REST = Duration.ofMinutes(1);
    private static final Duration STALLED = Duration.ofMinutes(3);

    private final Labeller labeller;
    private final Ticker ticker;
    private final String name;
    private final Deadline firstAnswer;
    private final Semaphore wake = new Semaphore(0);
    private final Map<Vendor, VendorFacts> latest = new ConcurrentHashMap<>();
    private final Map<Vendor, VendorWatch> watches = new EnumMap<>(Vendor.class);
    private final Mirror<Node, OwnNode> nodes;
    private final Mirror<GpuInventory, StoredInventory> inventories;
    private final List<Thread> threads;
    private final NodeMetrics metrics;
    private final LogWatch log;
    private final DraWatch dra;
    private final DeviceHolders holders;

    /** The watches start after the first labels, which would otherwise wait for the processor behind them. */
    private final CompletableFuture<Void> firstLabels = new CompletableFuture<>();

    private volatile boolean stopping;
    private volatile boolean published;
    private volatile Deadline stalled;
    private volatile RdmaFacts rdma = RdmaFacts.NOT_SEEN;
    private Facts host;
    private Deadline hostDue;
    private boolean assessed;
    private int failures;

    /**
     * @param interval between periodic probes
     * @param tick how often fingerprints are taken
     */
    public Agent(Labeller labeller, Duration interval, Duration tick) {
        this.labeller = labeller;
        ticker = labeller.probes().timing().ticker();
        name = labeller.node().view().name();
        metrics = new NodeMetrics(name);
        firstAnswer = ticker.in(FIRST_ANSWER);
        stalled = ticker.in(STALLED);
        host = labeller.probes().host();
        hostDue = ticker.in(LONGEST_REST);
        log = new LogWatch(labeller.probes().kernelLog(), ticker, wake::release);
        nodes = new Mirror<>(labeller.client(), Node.class, name, OwnNode::of, wake::release, ticker);
        inventories =
                new Mirror<>(labeller.client(), GpuInventory.class, name, StoredInventory::of, wake::release, ticker);
        dra = new DraWatch(labeller.client(), name, nodes, wake::release, ticker);
        holders = labeller.newHolders();
        nodes.seed(name, labeller.node());
        labeller.stored().ifPresent(stored -> inventories.seed(name, stored));
        labeller.probes().vendors().forEach(probe -> watches.put(probe.vendor(), watch(probe, interval)));
        threads = Stream.concat(
                        watches.entrySet().stream()
                                .map(watch -> repeating(watch.getKey().id() + "-watch", watch.getValue()::tick, tick)),
                        Stream.of(repeating("rdma-watch", this::probeRdma, interval)))
                .toList();
    }

    /** Returns once closed. */
    public void run() throws InterruptedException {
        threads.forEach(Thread::start);
        var unused = firstLabels
                .completeOnTimeout(null, 2, TimeUnit.SECONDS)
                .thenComposeAsync(done -> CompletableFuture.allOf(nodes.start(), inventories.start()));
        while (!stopping) {
            Duration rest = TICK;
            stalled = ticker.in(STALLED);
            try {
                rest = pass();
                failures = 0;
            } catch (KubernetesClientException | CommandFailure e) {
                published = false;
                if (ApiErrors.unanswered(e)) {
                    nodes.renew();
                    inventories.renew();
                    dra.renew();
                }
                Duration delay = Backoff.API.after(++failures);
                LOG.warn("cannot publish, and will try again in {} ms: {}", delay.toMillis(), ApiErrors.describe(e));
                Thread.sleep(delay.toMillis());
                wake.release();
            }
            if (wake.tryAcquire(rest.toMillis(), TimeUnit.MILLISECONDS)) {
                wake.drainPermits();
            }
        }
    }

    /** A hung driver or an API server that is down is no reason to be restarted. */
    @Override
    public boolean healthy() {
        return !stalled.passed() && threads.stream().noneMatch(thread -> thread.getState() == Thread.State.TERMINATED);
    }

    /** Whether the cluster has what we know. */
    @Override
    public boolean ready() {
        return published && nodes.live() && inventories.live();
    }

    @Override
    public void report(Metrics scrape) {
        metrics.report(scrape);
        log.report(scrape, name);
    }

    /** Leaves labels and inventory as they are, and no child behind. */
    @Override
    public void close() {
        stopping = true;
        wake.release();
        threads.forEach(Thread::interrupt);
        log.close();
        nodes.close();
        inventories.close();
        dra.close();
        try {
            for (Thread thread : threads) {
                thread.join(4000);
            }
        } catch (InterruptedException e) {
            Thread.currentThread().interrupt();
        }
    }

    /** Returns how long things may rest if nothing happens. */
    private Duration pass() {
        Optional<Mirror.Seen<OwnNode>> node = nodes.get(name);
        if (node.isEmpty() || !worthPublishing(node.get().view())) {
            published = false;
            return TICK;
        }
        if (hostDue.passed()) {
            host = labeller.probes().host();
            hostDue = ticker.in(LONGEST_REST);
        }
        Deadline next = ticker.in(LONGEST_REST);
        List<VendorFacts> vendors = new ArrayList<>();
        for (Map.Entry<Vendor, VendorWatch> watch : watches.entrySet()) {
            VendorFacts own = requireNonNull(latest.get(watch.getKey()));
            latest.replace(own.vendor(), own, own.assessed());
            Deadline trust = watch.getValue().trustedUntil();
            boolean overdue = trust.passed();
            vendors.add(own.withOverdue(overdue));
            next = overdue ? next : next.orSooner(trust);
        }
        Facts probed = host.withLog(log.facts()).withVendors(vendors).withRdma(rdma);
        List<Vendor> withoutPlugin = DraOffers.inQuestion(probed, node.get().view());
        Facts facts = dra.offers(withoutPlugin).addTo(probed);
        InventoryStatus status =
                holders.addTo(labeller.publisher().assess(facts, node.get().view()), facts);
        metrics.assessed(status, facts);
        assessed = true;
        boolean settled = labeller.publisher().publish(facts, status, node.get(), inventories.get(name), result -> {
            nodes.wrote(result);
            inventories.wrote(result);
        });
        published = true;
        firstLabels.complete(null);
        dra.follow(withoutPlugin);
        return settled && status.graceUntil() == null && !log.unsettled()
                ? Duration.ofMillis(next.millisLeftUpTo(
                        DeviceHolders.needed(status) || facts.dra().unseen() ? DeviceHolders.LOOK_EVERY : LONGEST_REST))
                : TICK;
    }

    /** At the start it is better to wait for a driver than to call its GPUs unknown, unless others wait too. */
    private boolean worthPublishing(OwnNode node) {
        if (latest.size() < watches.size()) {
            return false;
        }
        Map<Boolean, List<VendorFacts>> byPending =
                latest.values().stream().collect(groupingBy(facts -> facts.stage() == VendorFacts.Stage.PENDING));
        boolean othersWait = byPending.getOrDefault(false, List.of()).stream()
                .anyMatch(facts -> !facts.gpus().isEmpty());
        return assessed || !byPending.containsKey(true) || node.driverPaused() || (othersWait && firstAnswer.passed());
    }

    /** On a thread of its own, so that a port which blocks delays no GPU's verdict. */
    private void probeRdma() {
        RdmaFacts found = labeller.probes().rdma().probe();
        if (!found.equals(rdma) && !stopping) {
            rdma = found;
            wake.release();
        }
    }

    private VendorWatch watch(VendorProbe probe, Duration interval) {
        var pause = new DriverPause(
                () -> nodes.get(name).orElse(labeller.node()).view().driverPaused(), ticker, labeller.pausedFor());
        return new VendorWatch(probe, labeller.probes().timing(), interval, metrics, pause, facts -> {
            // A probe that our own stop cut short says nothing of the GPU.
            if (!stopping) {
                latest.put(facts.vendor(), facts);
                wake.release();
            }
        });
    }

    private Thread repeating(String threadName, Runnable task, Duration every) {
        return Threads.daemon(threadName, () -> {
            try {
                while (!stopping) {
                    task.run();
                    Thread.sleep(every.toMillis());
                }
            } catch (InterruptedException e) {
                LOG.debug("stopped {}", threadName);
            }
        });
    }
}
