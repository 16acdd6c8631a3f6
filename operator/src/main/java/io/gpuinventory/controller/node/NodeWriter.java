package io.gpuinventory.controller.node;

import io.fabric8.kubernetes.api.model.Node;
import io.fabric8.kubernetes.client.KubernetesClient;
import io.gpuinventory.cluster.Mirror;
import io.gpuinventory.cluster.WriteGuard;
import io.gpuinventory.controller.ApiWriter;
import io.gpuinventory.controller.ControllerContext;
import io.gpuinventory.controller.RateLimiter;
import io.gpuinventory.marks.NodeMarks;
import io.gpuinventory.view.NodeView;
import java.time.Duration;
import java.util.Optional;
import java.util.function.BinaryOperator;

/** Writes a part of a Node's marks, in its turn. */
record NodeWriter(ControllerContext context, RateLimiter rateLimiter) {
    static final int AT_ONCE = 8;

    interface Patch {
        Node apply(KubernetesClient client, Mirror.Seen<NodeView> seen, NodeMarks wanted);
    }

    private record Difference(Mirror.Seen<NodeView> seen, NodeMarks has, NodeMarks wanted) {
        WriteGuard.Change change() {
            return new WriteGuard.Change(has, wanted);
        }
    }

    /** @param part is given the marks that the Node has and all that it should have, and returns those that this write should leave */
    Optional<Duration> write(String key, String name, BinaryOperator<NodeMarks> part, Patch patch)
            throws InterruptedException {
        ApiWriter writes = context.writes();
        Optional<Difference> first = difference(name, part);
        if (first.isPresent()) {
            Optional<Duration> wait = writes.held(
                    key, first.get().seen().resourceVersion(), first.get().change());
            if (wait.isPresent()) {
                return wait;
            }
            rateLimiter.awaitTurn();
        }
        // The turn may have been long in coming.
        Optional<Duration> again = first.flatMap(before -> difference(name, part))
                .flatMap(latest -> writes.patch(
                        key,
                        latest.seen().resourceVersion(),
                        latest.change(),
                        client -> patch.apply(client, latest.seen(), latest.wanted())));
        return again.isPresent() || difference(name, part).isPresent() ? again : writes.done(key);
    }

    private Optional<Difference> difference(String name, BinaryOperator<NodeMarks> part) {
        return context.cache().nodes.get(name).flatMap(seen -> {
            NodeMarks has = NodeMarks.on(seen.view());
            return context.ledger()
                    .marks(seen.view())
                    .map(all -> part.apply(has, all))
                    .filter(wanted -> !wanted.equals(has))
                    .map(wanted -> new Difference(seen, has, wanted));
        });
    }
}
