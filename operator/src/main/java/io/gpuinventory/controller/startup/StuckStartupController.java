package io.gpuinventory.controller.startup;

import io.gpuinventory.cluster.Events;
import io.gpuinventory.controller.Controller;
import io.gpuinventory.controller.ControllerContext;
import io.gpuinventory.controller.KeyQueue;
import io.gpuinventory.ledger.LedgerChanges;
import io.gpuinventory.marks.MarkPolicy;
import io.gpuinventory.marks.Taints;
import io.gpuinventory.view.GpuNode;
import java.time.Duration;
import java.time.Instant;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.ConcurrentHashMap;

/** Records one Event on a Node whose startup taint has stayed too long. */
public final class StuckStartupController implements Controller {
    private final ControllerContext context;
    private final Taints taints;

    /** The uid of each Node that has been told, by name. */
    private final Map<String, String> told = new ConcurrentHashMap<>();

    public StuckStartupController(ControllerContext context, MarkPolicy policy) {
        this.context = context;
        taints = new Taints(policy);
    }

    @Override
    public Settings settings() {
        return new Settings("startup", 1, context.cache().core());
    }

    @Override
    public void enqueue(LedgerChanges changes, KeyQueue queue) {
        if (taints.policy().startupTaint() != null) {
            changes.judgedNodes.forEach(queue::add);
        }
    }

    @Override
    public Optional<Duration> reconcile(String name, KeyQueue queue) {
        GpuNode node = context.ledger().gpuNode(name).orElse(null);
        if (node == null) {
            told.remove(name);
        } else if (taints.awaitsStart(node) && !node.node().uid().equals(told.get(name))) {
            Instant now = context.clock().instant();
            Instant stuck = node.node().created().plus(MarkPolicy.STUCK_AFTER);
            if (now.isBefore(stuck)) {
                queue.addAfter(name, Duration.between(now, stuck));
            } else {
                told.put(name, node.node().uid());
                context.writes()
                        .event(
                                new Events.Notice(
                                        name, node.node().uid(), true, "GpuStartupStuck", taints.whyStuck(node)),
                                now);
            }
        }
        return Optional.empty();
    }
}
