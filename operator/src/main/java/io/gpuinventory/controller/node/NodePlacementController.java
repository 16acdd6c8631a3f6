package io.gpuinventory.controller.node;

import io.gpuinventory.controller.Controller;
import io.gpuinventory.controller.ControllerContext;
import io.gpuinventory.controller.KeyQueue;
import io.gpuinventory.controller.RateLimiter;
import io.gpuinventory.ledger.LedgerChanges;
import io.gpuinventory.marks.NodeMarks;
import java.time.Duration;
import java.util.List;
import java.util.Optional;

/** Keeps each Node's profile labels and taints, which decide where pods go. */
public record NodePlacementController(ControllerContext context, RateLimiter rateLimiter) implements Controller {
    static final String KIND = "node";

    private static final Duration WHILE_PROFILES_ARE_UNKNOWN = Duration.ofSeconds(10);

    @Override
    public Settings settings() {
        return new Settings(KIND, NodeWriter.AT_ONCE, context.cache().core());
    }

    @Override
    public void enqueue(LedgerChanges changes, KeyQueue queue) {
        changes.urgentNodes.forEach(queue::addFirst);
        changes.nodes.forEach(queue::add);
    }

    /** While the profiles cannot be watched the labels stay as they are, and the taints still follow. */
    @Override
    public Optional<Duration> reconcile(String name, KeyQueue queue) throws InterruptedException {
        boolean profilesKnown = context.cache().current(List.of(context.cache().profiles));
        return new NodeWriter(context, rateLimiter)
                .write(
                        "Node " + name,
                        name,
                        (has, wanted) -> new NodeMarks(
                                (profilesKnown ? wanted : has).profileLabels(), wanted.taints(), has.conditions()),
                        NodePatches::placement)
                .or(() -> Optional.of(WHILE_PROFILES_ARE_UNKNOWN).filter(later -> !profilesKnown));
    }
}
