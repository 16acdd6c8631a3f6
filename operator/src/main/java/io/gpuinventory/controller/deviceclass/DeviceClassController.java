package io.gpuinventory.controller.deviceclass;

import io.fabric8.kubernetes.api.model.resource.v1.DeviceClass;
import io.fabric8.kubernetes.api.model.resource.v1.DeviceClassBuilder;
import io.gpuinventory.api.fleet.GpuProfile;
import io.gpuinventory.cluster.JsonPatch;
import io.gpuinventory.cluster.Mirror;
import io.gpuinventory.cluster.Resources;
import io.gpuinventory.controller.ApiWriter;
import io.gpuinventory.controller.ClusterCache;
import io.gpuinventory.controller.Controller;
import io.gpuinventory.controller.ControllerContext;
import io.gpuinventory.controller.KeyQueue;
import io.gpuinventory.controller.StoredResource;
import io.gpuinventory.ledger.LedgerChanges;
import io.gpuinventory.view.ProfileClass;
import io.gpuinventory.view.TaintRule;
import java.time.Duration;
import java.util.List;
import java.util.Optional;

/** Keeps each profile's DeviceClass. The profile owns it, so it goes when the profile does. */
public record DeviceClassController(ControllerContext context) implements Controller {
    @Override
    public Settings settings() {
        ClusterCache cache = context.cache();
        return new Settings("class", 2, cache.core(cache.profiles, cache.classes, cache.slices));
    }

    @Override
    public void enqueue(LedgerChanges changes, KeyQueue queue) {
        if (context.cache().classes.served()) {
            changes.profiles.forEach(queue::add);
        }
    }

    @Override
    public Optional<Duration> reconcile(String profile, KeyQueue queue) {
        String name = ProfileClass.nameFor(profile);
        String key = "DeviceClass " + name;
        ApiWriter writes = context.writes();
        var owner = context.cache().profile(profile).map(Mirror.Seen::view).orElse(null);
        String expression = owner == null || !context.cache().classes.served()
                ? null
                : context.ledger()
                        .deviceSelector(profile, StoredResource.input(owner))
                        .orElse(null);
        if (owner == null || expression == null) {
            return writes.done(key);
        }
        var seen = context.cache().classes.get(name).orElse(null);
        var wanted = new ProfileClass(List.of(owner.uid()), List.of(expression));
        if (seen != null && seen.view().equals(wanted)) {
            return writes.done(key);
        }
        DeviceClass object = new DeviceClassBuilder()
                .withNewMetadata()
                .withName(name)
                .withLabels(TaintRule.OUR_LABELS)
                .withOwnerReferences(Resources.owner(GpuProfile.class, profile, owner.uid()))
                .endMetadata()
                .withNewSpec()
                .addNewSelector()
                .withNewCel(expression)
                .endSelector()
                .endSpec()
                .build();
        if (seen == null) {
            return writes.write(
                    key, null, wanted, client -> client.resource(object).create());
        }
        // The rest of the spec, such as an extendedResourceName, is the user's.
        return writes.write(
                key,
                seen.resourceVersion(),
                wanted,
                client -> new JsonPatch()
                        .add("/metadata/ownerReferences", object.getMetadata().getOwnerReferences())
                        .add("/spec/selectors", object.getSpec().getSelectors())
                        .applyTo(client, object));
    }
}
