package io.gpuinventory.controller.node;

import io.gpuinventory.controller.Controller;
import io.gpuinventory.controller.ControllerContext;
import io.gpuinventory.controller.KeyQueue;
import io.gpuinventory.controller.RateLimiter;
import io.gpuinventory.ledger.LedgerChanges;
import io.gpuinventory.marks.NodeMarks;
import java.time.Duration;
import java.util.Optional;
import java.util.Set;

/** Keeps each Node's conditions. They are a write of their own, so that one which is refused keeps no label from going. */
public record NodeConditionController(ControllerContext context, RateLimiter rateLimiter) implements Controller {
    @Override
    public Settings settings() {
        return new Settings(
                "condition", NodeWriter.AT_ONCE, context.cache().core(), Set.of(NodePlacementController.KIND));
    }

    @Override
    public void enqueue(LedgerChanges changes, KeyQueue queue) {
        changes.conditions.forEach(queue::add);
    }

    @Override
    public Optional<Duration> reconcile(String name, KeyQueue queue) throws InterruptedException {
        return new NodeWriter(context, rateLimiter)
                .write(
                        "the condition of Node " + name,
                        name,
                        (has, wanted) -> new NodeMarks(has.profileLabels(), has.taints(), wanted.conditions()),
                        (client, seen, marks) -> NodePatches.conditions(
                                client,
                                seen,
                                marks.conditions(),
                                context.clock().instant()));
    }
}
