package io.gpuinventory.reconcile;

import io.fabric8.kubernetes.api.model.resource.v1.DeviceClass;
import io.fabric8.kubernetes.api.model.resource.v1.DeviceClassBuilder;
import io.gpuinventory.api.fleet.GpuProfile;
import io.gpuinventory.api.fleet.ProfileSpec;
import io.gpuinventory.api.fleet.ProfileStatus;
import io.gpuinventory.cluster.JsonPatch;
import io.gpuinventory.cluster.Resources;
import io.gpuinventory.ledger.Ledger;
import io.gpuinventory.view.ProfileClass;
import io.gpuinventory.view.TaintRule;
import java.time.Duration;
import java.util.List;
import java.util.Optional;

/** Keeps a profile's DeviceClass. The profile owns it, so it goes when the profile does. */
record ClassWriter(DraCache cache, Ledger ledger, Writes writes) {
    Optional<Duration> sync(String profile, Stored<ProfileSpec, ProfileStatus> owner) {
        String name = ProfileClass.nameFor(profile);
        String key = "DeviceClass " + name;
        Optional<String> expression =
                cache.classes.served() ? ledger.deviceSelector(profile, Stored.input(owner)) : Optional.empty();
        var seen = cache.classes.get(name).orElse(null);
        var wanted = new ProfileClass(List.of(owner.uid()), expression.stream().toList());
        if (expression.isEmpty() || (seen != null && seen.view().equals(wanted))) {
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
                .withNewCel(expression.get())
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
