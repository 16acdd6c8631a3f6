package io.gpuinventory.controller.taintrule;

import static java.util.Objects.requireNonNull;
import static java.util.Objects.requireNonNullElse;

import io.fabric8.kubernetes.api.model.HasMetadata;
import io.fabric8.kubernetes.client.KubernetesClient;
import io.gpuinventory.cluster.JsonPatch;
import io.gpuinventory.cluster.Mirror;
import io.gpuinventory.cluster.Resources;
import io.gpuinventory.controller.ApiWriter;
import io.gpuinventory.controller.ClusterCache;
import io.gpuinventory.controller.Controller;
import io.gpuinventory.controller.ControllerContext;
import io.gpuinventory.controller.KeyQueue;
import io.gpuinventory.controller.RateLimiter;
import io.gpuinventory.ledger.Ledger;
import io.gpuinventory.ledger.LedgerChanges;
import io.gpuinventory.view.TaintRule;
import java.time.Duration;
import java.util.Map;
import java.util.Optional;

/** Makes, mends and deletes our DeviceTaintRules, in the version that the cluster serves. */
public record TaintRuleController(ControllerContext context, RateLimiter rateLimiter) implements Controller {
    @Override
    public Settings settings() {
        return new Settings("rule", 2, context.cache().devices());
    }

    @Override
    public void enqueue(LedgerChanges changes, KeyQueue queue) {
        changes.rules.forEach(queue::add);
    }

    @Override
    public Optional<Duration> reconcile(String name, KeyQueue queue) throws InterruptedException {
        ClusterCache cache = context.cache();
        Ledger ledger = context.ledger();
        ApiWriter writes = context.writes();
        String key = "DeviceTaintRule " + name;
        Class<? extends HasMetadata> version = cache.ruleVersion().orElse(null);
        var seen = cache.rule(name).orElse(null);
        TaintRule wanted = ledger.rule(name).orElse(null);
        if (version == null
                || (wanted == null
                        ? seen == null || seen.view().origin() == null
                        : seen != null && seen.view().equals(wanted))) {
            return writes.done(key);
        }
        if (wanted == null && !ledger.judged(name)) {
            return Optional.of(ApiWriter.RECHECK);
        }
        rateLimiter.awaitTurn();
        if (seen == null) {
            return writes.write(
                    key,
                    null,
                    requireNonNull(wanted),
                    client -> client.resource(wanted.as(version, name)).create());
        }
        return writes.write(
                key,
                seen.resourceVersion(),
                requireNonNullElse(wanted, "gone"),
                client -> wanted == null
                        ? delete(client, version, name, seen)
                        : mend(client, wanted.as(version, name), wanted));
    }

    /** In place, since between a delete and a create the device could be allocated. */
    private static HasMetadata mend(KubernetesClient client, HasMetadata object, TaintRule wanted) {
        return new JsonPatch()
                .add("/metadata/labels", object.getMetadata().getLabels())
                .add("/metadata/annotations", object.getMetadata().getAnnotations())
                .add("/metadata/ownerReferences", object.getMetadata().getOwnerReferences())
                .add("/spec", wanted.spec())
                .applyTo(client, object);
    }

    private static HasMetadata delete(
            KubernetesClient client, Class<? extends HasMetadata> version, String name, Mirror.Seen<TaintRule> seen) {
        client.resources(version).withName(name).delete();
        HasMetadata gone = Resources.named(client.getKubernetesSerialization().convertValue(Map.of(), version), name);
        gone.getMetadata().setResourceVersion(seen.resourceVersion());
        return gone;
    }
}
