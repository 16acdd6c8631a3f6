package io.gpuinventory.reconcile;

import io.fabric8.kubernetes.api.model.HasMetadata;
import io.fabric8.kubernetes.client.KubernetesClient;
import io.gpuinventory.cluster.Mirror;
import io.gpuinventory.ledger.Ledger;
import io.gpuinventory.marks.NodeMarks;
import io.gpuinventory.view.NodeView;
import java.time.Duration;
import java.time.InstantSource;
import java.util.List;
import java.util.Optional;
import java.util.function.BiFunction;
import java.util.function.Function;

/** Marks Nodes. The condition is a write of its own, so that one which is refused keeps no label from going. */
record NodeWriter(ClusterCache cache, Ledger ledger, Writes writes, Pace pace, InstantSource clock) {

    private record Wish(Mirror.Seen<NodeView> seen, NodeMarks marks) {}

    Optional<Duration> placement(String name) throws InterruptedException {
        return sync(
                "Node " + name,
                name,
                marks -> List.of(marks.profileLabels(), marks.taints()),
                (client, wish) -> NodePatches.placement(client, wish.seen(), wish.marks()));
    }

    Optional<Duration> condition(String name) throws InterruptedException {
        return sync(
                "the condition of Node " + name,
                name,
                NodeMarks::conditions,
                (client, wish) ->
                        NodePatches.conditions(client, wish.seen(), wish.marks().conditions(), clock.instant()));
    }

    /** @param part what this write is about */
    private Optional<Duration> sync(
            String key,
            String name,
            Function<NodeMarks, Object> part,
            BiFunction<KubernetesClient, Wish, HasMetadata> write)
            throws InterruptedException {
        Optional<Wish> first = wish(name, part);
        if (first.isPresent()) {
            Optional<Duration> wait = writes.held(
                    key,
                    first.get().seen().resourceVersion(),
                    part.apply(first.get().marks()));
            if (wait.isPresent()) {
                return wait;
            }
            pace.awaitTurn();
        }
        // The turn may have been long in coming.
        Optional<Duration> again = first.flatMap(before -> wish(name, part))
                .flatMap(wish -> writes.write(
                        key,
                        wish.seen().resourceVersion(),
                        part.apply(wish.marks()),
                        client -> write.apply(client, wish)));
        return again.isPresent() || wish(name, part).isPresent() ? again : writes.done(key);
    }

    private Optional<Wish> wish(String name, Function<NodeMarks, Object> part) {
        return cache.nodes
                .get(name)
                .flatMap(seen -> ledger.marks(seen.view())
                        .filter(marks -> !part.apply(marks).equals(part.apply(NodeMarks.on(seen.view()))))
                        .map(marks -> new Wish(seen, marks)));
    }
}
