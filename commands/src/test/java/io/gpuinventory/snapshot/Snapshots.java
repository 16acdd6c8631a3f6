package io.gpuinventory.snapshot;

import io.gpuinventory.view.GpuNode;
import java.util.Map;

/** Builds what a command would have read of a cluster. */
public final class Snapshots {
    private Snapshots() {}

    public static ClusterSnapshot of(GpuNode... nodes) {
        var snapshot = new ClusterSnapshot();
        for (GpuNode node : nodes) {
            snapshot.node(node.node(), Map.of("kubernetes.io/hostname", node.name()));
            snapshot.inventories.put(node.name(), node.inventory());
            node.pods().forEach(pod -> snapshot.holders.add(new GpuPod("default", "other", Map.of(), pod)));
        }
        return snapshot;
    }
}
