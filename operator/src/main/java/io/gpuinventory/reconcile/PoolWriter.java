package io.gpuinventory.reconcile;

import io.fabric8.kubernetes.client.KubernetesClient;
import io.gpuinventory.api.Condition;
import io.gpuinventory.api.fleet.GpuPool;
import io.gpuinventory.api.fleet.PoolSpec;
import io.gpuinventory.api.fleet.PoolStatus;
import io.gpuinventory.cluster.JsonPatch;
import io.gpuinventory.cluster.Resources;
import io.gpuinventory.pool.Pools;
import io.gpuinventory.view.GpuNode;
import java.time.Instant;
import java.util.List;

/** Makes, updates and deletes GpuPools. */
record PoolWriter(ClusterCache cache, Writes writes) {

    void sync(List<GpuNode> nodes, Instant now) {
        var stored = cache.pools.snapshot();
        Pools.group(nodes).forEach((spec, members) -> {
            String name = Pools.name(spec);
            var seen = stored.remove(name);
            List<Condition> earlier = seen == null ? List.of() : seen.view().conditions(PoolStatus::conditions);
            PoolStatus status = Pools.status(spec, members, cache.hints(), new Condition.Stamp(earlier, now));
            if (seen == null) {
                writes.plan("GpuPool " + name, null, spec, client -> create(client, name, spec, status))
                        .ifPresent(Runnable::run);
            } else if (!spec.equals(seen.view().spec())) {
                writes.plan(
                                "GpuPool " + name,
                                seen.resourceVersion(),
                                spec,
                                client -> new JsonPatch().add("/spec", spec).applyTo(client, shell(name)))
                        .ifPresent(Runnable::run);
            } else {
                writes.status(new GpuPool(), name, seen, status);
            }
        });
        stored.forEach((name, seen) -> writes.plan("GpuPool " + name, seen.resourceVersion(), "gone", client -> {
                    GpuPool pool = shell(name);
                    client.resource(pool).delete();
                    pool.getMetadata().setResourceVersion(seen.resourceVersion());
                    return pool;
                })
                .ifPresent(Runnable::run));
    }

    private static GpuPool create(KubernetesClient client, String name, PoolSpec spec, PoolStatus status) {
        GpuPool pool = shell(name);
        pool.setSpec(spec);
        return new JsonPatch()
                .add("/status", status)
                .applyToStatus(client, client.resource(pool).create());
    }

    private static GpuPool shell(String name) {
        return Resources.named(new GpuPool(), name);
    }
}
