package io.gpuinventory.cluster;

import io.fabric8.kubernetes.api.model.HasMetadata;
import io.fabric8.kubernetes.api.model.ListOptionsBuilder;
import io.fabric8.kubernetes.client.KubernetesClient;
import io.fabric8.kubernetes.client.KubernetesClientException;
import io.gpuinventory.api.fleet.GpuFleet;
import io.gpuinventory.api.fleet.GpuPool;
import io.gpuinventory.api.fleet.GpuProfile;
import io.gpuinventory.api.image.GpuImage;
import io.gpuinventory.api.inventory.GpuInventory;
import io.gpuinventory.api.repair.GpuRepair;
import io.gpuinventory.terminal.CommandFailure;
import java.util.List;

/** Our kinds, and whether a cluster serves them. */
public final class Kinds {
    public static final List<Class<? extends HasMetadata>> ALL = List.of(
            GpuInventory.class, GpuPool.class, GpuFleet.class, GpuProfile.class, GpuRepair.class, GpuImage.class);

    private Kinds() {}

    public static void requireAll(KubernetesClient client) {
        ALL.forEach(kind -> require(client, kind, GpuFleet.NAME));
    }

    /** Fails with the way to install the CRD. The name only keeps the list short. */
    public static void require(KubernetesClient client, Class<? extends HasMetadata> kind, String anyName) {
        try {
            client.resources(kind)
                    .list(new ListOptionsBuilder()
                            .withFieldSelector("metadata.name=" + anyName)
                            .build());
        } catch (KubernetesClientException e) {
            if (e.getCode() != 404) {
                throw e;
            }
            throw new CommandFailure(
                    "the cluster has no " + HasMetadata.getKind(kind)
                            + " CRD: install the chart, or run kubectl apply -f crds/",
                    e);
        }
    }
}
