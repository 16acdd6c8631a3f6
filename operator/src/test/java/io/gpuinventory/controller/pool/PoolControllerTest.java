package io.gpuinventory.controller.pool;

import static org.assertj.core.api.Assertions.assertThat;

import io.gpuinventory.api.fleet.GpuPool;
import io.gpuinventory.controller.Rig;
import io.gpuinventory.marks.MarkPolicy;
import io.gpuinventory.view.Cluster;
import java.util.List;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Test;

class PoolControllerTest {
    private static final String GPU = "nvidia.com/gpu";
    private static final String HEALTHY = "gpus: [" + Cluster.gpus("sm_90", 2, 81559, "") + "]";

    @AutoClose
    private final Rig rig = new Rig(MarkPolicy.NO_TAINTS).with(PoolController::new);

    @Test
    void aPoolComesWithItsFirstNodeRestsAfterEachStatusAndGoesWithItsLast() {
        rig.node(Cluster.node("a", GPU, 2), HEALTHY);
        rig.after(0);
        assertThat(nodeCounts()).containsExactly(1);

        rig.node(Cluster.node("b", GPU, 2), HEALTHY);
        rig.after(0);
        rig.node(Cluster.node("c", GPU, 2), HEALTHY);
        assertThat(rig.after(0)).isEmpty();
        rig.after(2);
        assertThat(nodeCounts()).containsExactly(3);

        rig.client.nodes().delete();
        rig.after(0);
        assertThat(nodeCounts()).isEmpty();
    }

    @Test
    void nothingIsCountedWhilePodsCannotBeWatched() {
        rig.node(Cluster.node("a", GPU, 2), HEALTHY);

        assertThat(rig.after(0, rig.context.cache().pods)).isEmpty();
        rig.after(0);
        assertThat(nodeCounts()).containsExactly(1);
    }

    private List<Integer> nodeCounts() {
        return rig.client.resources(GpuPool.class).list().getItems().stream()
                .map(pool -> pool.getStatus().nodeCount())
                .toList();
    }
}
