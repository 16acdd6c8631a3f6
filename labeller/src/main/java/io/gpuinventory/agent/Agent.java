package io.gpuinventory.agent;

import static java.util.Objects.requireNonNull;
import static java.util.stream.Collectors.groupingBy;

import io.fabric8.kubernetes.api.model.Node;
import io.fabric8.kubernetes.client.KubernetesClient;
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
import io.gpuinventory.facts.VendorFacts;
import io.gpuinventory.probe.VendorProbe;
import io.gpuinventory.publish.OwnNode;
import io.gpuinventory.publish.StoredInventory;
import io.gpuinventory.terminal.CommandFailure;
import java.time.Duration;
import java.time.Instant;
import java.time.InstantSource;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.Semaphore;
import java.util.concurrent.TimeUnit;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** The running labeller: it watches the host, its Node and its inventory, and publishes when any of them changes. */
public final class Agent implements StatusServer.Subject, AutoCloseable {

    public static final Duration TICK = Duration.ofSeconds(1);

    private static final Logger LOG = LoggerFactory.getLogger(Agent.class);
    /** How long a slow driver may hold up the first labels of another vendor's GPUs. */
    private static final Duration FIRST_ANSWER = Duration.ofSeconds(5);

    private static final Duration STALLED = Duration.ofMinutes(3);

    private final Labeller labeller;
    private final InstantSource clock;
    private final Duration tick;
    private final String name;
    private final Instant started;
    private final Semaphore wake = new Semaphore(0);
    private final Map<Vendor, VendorFacts> latest = new ConcurrentHashMap<>();
    private final Mirror<Node, OwnNode> nodes;
    private final Mirror<GpuInventory, StoredInventory> inventories;
    private final List<Thread> watches;
    private final NodeMetrics metrics;
    /** The watches start after the first labels, which would otherwise wait for the processor behind them. */
    private final CompletableFuture<Void> firstLabels = new CompletableFuture<>();

    private volatile boolean stopping;
    private volatile boolean published;
    private volatile Instant lastPass;
    private Facts host;
    private Instant hostProbed;
    private boolean assessed;
    private int failures;

    /** @param tick how often fingerprints are taken */
    public Agent(Labeller labeller, InstantSource clock, Duration tick) {
        this.tick = tick;
        this.labeller = labeller;
        this.clock = clock;
        name = labeller.node().view().name();
        metrics = new NodeMetrics(name);
        started = clock.instant();
        lastPass = started;
        host = labeller.probes().host();
        hostProbed = started;
        KubernetesClient client = labeller.client();
        nodes = new Mirror<>(client.nodes().withName(name), Node::new, OwnNode::of, wake::release);
        inventories = new Mirror<>(
                client.resources(GpuInventory.class).withName(name),
                GpuInventory::new,
                StoredInventory::of,
                wake::release);
        watches = labeller.probes().vendors().stream().map(this::watchThread).toList();
    }

    /** Returns once closed. */
    public void run() throws InterruptedException {
        watches.forEach(Thread::start);
        CompletableFuture<Void> synced = firstLabels
                .completeOnTimeout(null, 2, TimeUnit.SECONDS)
                .thenComposeAsync(unused -> CompletableFuture.allOf(nodes.start(), inventories.start()))
                .thenRun(wake::release);
        while (!stopping) {
            Duration pause = TICK;
            lastPass = clock.instant();
            try {
                pause = pass(synced.isDone());
                failures = 0;
            } catch (KubernetesClientException | CommandFailure e) {
                published = false;
                Duration delay = Backoff.API.after(++failures);
                LOG.warn("cannot publish, and will try again in {} ms: {}", delay.toMillis(), ApiErrors.describe(e));
                Thread.sleep(delay.toMillis());
                wake.release();
            }
            if (wake.tryAcquire(pause.toMillis(), TimeUnit.MILLISECONDS)) {
                wake.drainPermits();
            }
        }
    }

    /** A hung driver or an API server that is down is no reason to be restarted. */
    @Override
    public boolean healthy() {
        return clock.instant().isBefore(lastPass.plus(STALLED))
                && watches.stream().noneMatch(thread -> thread.getState() == Thread.State.TERMINATED);
    }

    /** Whether the cluster has what we know. */
    @Override
    public boolean ready() {
        return published && nodes.live() && inventories.live();
    }

    @Override
    public void report(Metrics scrape) {
        metrics.report(scrape);
    }

    /** Leaves labels and inventory as they are, and no child behind. */
    @Override
    public void close() {
        stopping = true;
        wake.release();
        watches.forEach(Thread::interrupt);
        nodes.close();
        inventories.close();
        try {
            for (Thread watch : watches) {
                watch.join(3000);
            }
        } catch (InterruptedException e) {
            Thread.currentThread().interrupt();
        }
    }

    /** Returns how long things may rest if nothing happens. */
    private Duration pass(boolean synced) {
        // Until the watches are up, what was fetched at the start serves.
        Optional<Mirror.Seen<OwnNode>> node = synced ? nodes.get(name) : Optional.of(labeller.node());
        if (node.isEmpty() || !worthPublishing(node.get().view())) {
            published = false;
            return TICK;
        }
        if (clock.instant().isAfter(hostProbed.plus(VendorWatch.INTERVAL))) {
            host = labeller.probes().host();
            hostProbed = clock.instant();
        }
        List<VendorFacts> vendors = labeller.probes().vendors().stream()
                .map(probe -> requireNonNull(latest.get(probe.vendor())))
                .toList();
        Facts facts = host.withVendors(vendors);
        InventoryStatus status = labeller.publisher().assess(facts, node.get().view());
        metrics.assessed(status, facts);
        assessed = true;
        vendors.forEach(own -> latest.replace(own.vendor(), own, own.assessed()));
        boolean settled = labeller.publisher()
                .publish(facts, status, node.get(), synced ? inventories.get(name) : labeller.stored());
        published = true;
        firstLabels.complete(null);
        return settled && status.graceUntil() == null ? VendorWatch.INTERVAL : TICK;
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
        return assessed
                || !byPending.containsKey(true)
                || node.driverPaused()
                || (othersWait && clock.instant().isAfter(started.plus(FIRST_ANSWER)));
    }

    private Thread watchThread(VendorProbe probe) {
        var watch = new VendorWatch(
                probe,
                clock,
                metrics,
                () -> nodes.get(name).orElse(labeller.node()).view().driverPaused(),
                facts -> {
                    // A probe that our own stop cut short says nothing of the GPU.
                    if (!stopping) {
                        latest.put(facts.vendor(), facts);
                        wake.release();
                    }
                });
        var thread = new Thread(
                () -> {
                    try {
                        while (!stopping) {
                            watch.tick();
                            Thread.sleep(tick.toMillis());
                        }
                    } catch (InterruptedException e) {
                        LOG.debug("stopped watching {}", probe.vendor().id());
                    }
                },
                probe.vendor().id() + "-probe");
        thread.setDaemon(true);
        return thread;
    }
}
