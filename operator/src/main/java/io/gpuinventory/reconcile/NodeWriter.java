package io.gpuinventory.reconcile;

import static java.util.stream.Collectors.toMap;

import io.gpuinventory.cluster.Events;
import io.gpuinventory.marks.MarkPolicy;
import io.gpuinventory.marks.NodeMarks;
import io.gpuinventory.profile.Profile;
import io.gpuinventory.time.Ticker;
import io.gpuinventory.view.GpuNode;
import io.gpuinventory.view.NodeView;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import org.jspecify.annotations.Nullable;

/** Marks Nodes, a limited number in each pass, so that the fleet stays current while thousands wait their turn. */
final class NodeWriter implements AutoCloseable {
    private static final int PARALLEL_WRITES = 8;

    /** Counts wait while a batch is written, but after each one every pool and profile is worked out again. */
    private static final Duration LONGEST_BATCH = Duration.ofSeconds(2);

    /** What is left after a pass. */
    enum Rest {
        NOTHING,
        NODES_STARTING,
        MORE_TO_WRITE
    }

    private final ClusterCache cache;
    private final Writes writes;
    private final MarkPolicy policy;
    private final int nodesPerSecond;
    private final Set<String> reportedStuck = ConcurrentHashMap.newKeySet();
    private final ExecutorService workers = Executors.newFixedThreadPool(PARALLEL_WRITES);
    private final Ticker ticker;
    private Duration lastBatch;

    NodeWriter(ClusterCache cache, Writes writes, MarkPolicy policy, int nodesPerSecond, Ticker ticker) {
        this.ticker = ticker;
        lastBatch = ticker.now().minus(LONGEST_BATCH);
        this.cache = cache;
        this.writes = writes;
        this.policy = policy;
        this.nodesPerSecond = nodesPerSecond;
    }

    Rest sync(List<GpuNode> probed, Map<String, Profile.Result> profiles, Instant now) {
        Map<String, GpuNode> byName = probed.stream().collect(toMap(GpuNode::name, node -> node));
        // Labels and taints decide where pods go, so they come before conditions.
        Deque<Runnable> due = new ArrayDeque<>();
        Set<String> waiting = new HashSet<>();
        cache.nodes.snapshot().forEach((name, seen) -> {
            NodeView node = seen.view();
            NodeMarks current = NodeMarks.on(node);
            NodeMarks wanted = policy.wanted(node, byName.get(name), profiles);
            if (!wanted.equals(current)) {
                boolean urgent = !wanted.profileLabels().equals(current.profileLabels())
                        || !wanted.taints().equals(current.taints());
                writes.plan(
                                "Node " + name,
                                seen.resourceVersion(),
                                wanted,
                                client -> NodePatches.apply(client, seen, wanted, now))
                        .ifPresent(urgent ? due::addFirst : due::addLast);
            }
            if (policy.awaitsStart(node) && !MarkPolicy.started(byName.get(name))) {
                waiting.add(node.uid());
                reportIfStuck(node, byName.get(name), now).ifPresent(due::addLast);
            }
        });
        reportedStuck.retainAll(waiting);
        long allowance = allowance();
        CompletableFuture.allOf(due.stream()
                        .limit(allowance)
                        .map(write -> CompletableFuture.runAsync(write, workers))
                        .toArray(CompletableFuture<?>[]::new))
                .join();
        return due.size() > allowance ? Rest.MORE_TO_WRITE : waiting.isEmpty() ? Rest.NOTHING : Rest.NODES_STARTING;
    }

    @Override
    public void close() {
        workers.shutdownNow();
    }

    /** What the time since the last batch has earned, up to a limit. */
    private long allowance() {
        Duration now = ticker.now();
        long millis = Math.min(LONGEST_BATCH.toMillis(), now.minus(lastBatch).toMillis());
        long earned = millis * nodesPerSecond / 1000;
        if (earned > 0) {
            lastBatch = now;
        }
        return earned;
    }

    private Optional<Runnable> reportIfStuck(NodeView node, @Nullable GpuNode probed, Instant now) {
        if (now.isBefore(node.created().plus(MarkPolicy.STUCK_AFTER)) || reportedStuck.contains(node.uid())) {
            return Optional.empty();
        }
        String why = probed == null || !probed.inventoryIsCurrent()
                ? "no labeller has probed the node in this boot."
                : probed.inventory().reason() + ": " + probed.inventory().message();
        var notice = new Events.Notice(
                node.name(),
                node.uid(),
                true,
                "GpuStartupStuck",
                "The taint " + policy.startupTaint() + " stays, because " + why);
        return Optional.of(() -> {
            reportedStuck.add(node.uid());
            writes.event(notice, now);
        });
    }
}
