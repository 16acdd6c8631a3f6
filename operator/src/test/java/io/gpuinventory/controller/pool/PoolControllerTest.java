package io.gpuinventory.controller.pool;

import static org.assertj.core.api.Assertions.assertThat;

import io.gpuinventory.api.fleet.GpuPool;
import io.gpuinventory.controller.ControllerHarness;
import io.gpuinventory.marks.MarkPolicy;
import io.gpuinventory.view.Cluster;
import java.util.List;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Test;

class PoolControllerTest {
    private static final String GPU = "nvidia.com/gpu";
    private static final String HEALTHY = "gpus: [" + Cluster.gpus("sm_90", 2, 81559, "") + "]";

    @AutoClose
    private final ControllerHarness harness = new ControllerHarness(MarkPolicy.NO_TAINTS).with(PoolController::new);

    @Test
    void aPoolComesWithItsFirstNodeRestsAfterEachStatusAndGoesWithItsLast() {
        harness.node(Cluster.node("a", GPU, 2), HEALTHY);
        harness.after(0);
        assertThat(nodeCounts()).containsExactly(1);

        harness.node(Cluster.node("b", GPU, 2), HEALTHY);
        harness.after(0);
        harness.node(Cluster.node("c", GPU, 2), HEALTHY);
        assertThat(harness.after(0)).isEmpty();
        harness.after(2);
        assertThat(nodeCounts()).containsExactly(3);

        harness.client.nodes().delete();
        harness.after(0);
        assertThat(nodeCounts()).isEmpty();
    }

    @Test
    void nothingIsCountedWhilePodsCannotBeWatched() {
        harness.node(Cluster.node("a", GPU, 2), HEALTHY);

        assertThat(harness.after(0, harness.context.cache().pods)).isEmpty();
        harness.after(0);
        assertThat(nodeCounts()).containsExactly(1);
    }

    private List<Integer> nodeCounts() {
        return harness.client.resources(GpuPool.class).list().getItems().stream()
                .map(pool -> pool.getStatus().nodeCount())
                .toList();
    }
}
