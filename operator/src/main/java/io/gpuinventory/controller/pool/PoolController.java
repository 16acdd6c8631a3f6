package io.gpuinventory.controller.pool;

import io.fabric8.kubernetes.client.KubernetesClient;
import io.gpuinventory.api.Condition;
import io.gpuinventory.api.fleet.GpuPool;
import io.gpuinventory.api.fleet.PoolStatus;
import io.gpuinventory.cluster.JsonPatch;
import io.gpuinventory.cluster.Resources;
import io.gpuinventory.controller.ApiWriter;
import io.gpuinventory.controller.Controller;
import io.gpuinventory.controller.ControllerContext;
import io.gpuinventory.controller.KeyQueue;
import io.gpuinventory.ledger.LedgerChanges;
import java.time.Duration;
import java.util.List;
import java.util.Optional;

/** Makes, updates and deletes GpuPools. */
public record PoolController(ControllerContext context) implements Controller {
    @Override
    public Settings settings() {
        return new Settings("pool", 2, context.cache().supply(context.cache().pools));
    }

    @Override
    public void enqueue(LedgerChanges changes, KeyQueue queue) {
        changes.pools.forEach(queue::add);
    }

    @Override
    public Optional<Duration> reconcile(String name, KeyQueue queue) throws InterruptedException {
        ApiWriter writes = context.writes();
        String key = "GpuPool " + name;
        var seen = context.cache().pools.get(name).orElse(null);
        List<Condition> earlier = seen == null ? List.of() : seen.view().conditions(PoolStatus::conditions);
        GpuPool wanted = context.ledger()
                .pool(name, new Condition.Stamp(earlier, context.clock().instant()))
                .orElse(null);
        if (wanted == null) {
            return seen == null
                    ? writes.done(key)
                    : writes.write(
                            key,
                            seen.resourceVersion(),
                            "gone",
                            client -> delete(client, name, seen.resourceVersion()));
        }
        if (seen == null) {
            return writes.write(key, null, wanted.getSpec(), client -> create(client, name, wanted));
        }
        if (!wanted.getSpec().equals(seen.view().spec())) {
            return writes.write(
                    key,
                    seen.resourceVersion(),
                    wanted.getSpec(),
                    client -> new JsonPatch().add("/spec", wanted.getSpec()).applyTo(client, shell(name)));
        }
        return writes.status(new GpuPool(), name, seen, wanted.getStatus(), ApiWriter.STATUS_REST, true);
    }

    private static GpuPool create(KubernetesClient client, String name, GpuPool wanted) {
        GpuPool pool = shell(name);
        pool.setSpec(wanted.getSpec());
        return new JsonPatch()
                .add("/status", wanted.getStatus())
                .applyToStatus(client, client.resource(pool).create());
    }

    private static GpuPool delete(KubernetesClient client, String name, String version) {
        GpuPool pool = shell(name);
        client.resource(pool).delete();
        pool.getMetadata().setResourceVersion(version);
        return pool;
    }

    private static GpuPool shell(String name) {
        return Resources.named(new GpuPool(), name);
    }
}
