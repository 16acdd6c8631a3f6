package io.gpuinventory.controller.startup;

import static org.assertj.core.api.Assertions.assertThat;

import io.fabric8.kubernetes.api.model.Taint;
import io.gpuinventory.controller.ControllerHarness;
import io.gpuinventory.marks.MarkPolicy;
import io.gpuinventory.view.Cluster;
import io.gpuinventory.view.NodeView;
import java.util.Map;
import java.util.stream.Stream;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Test;

class StuckStartupControllerTest {
    private static final String GPU = "nvidia.com/gpu";
    private static final String HEALTHY = "gpus: [" + Cluster.gpus("sm_90", 2, 81559, "") + "]";
    private static final String LOST = "gpus: [" + Cluster.sick("sm_90", "GpuLost") + "]";

    @AutoClose
    private final ControllerHarness harness = new ControllerHarness(new MarkPolicy(false, "starting"));

    @Test
    void aTaintThatStaysForFifteenMinutesRaisesOneEvent() {
        harness.with(context -> new StuckStartupController(context, new MarkPolicy(false, "starting")));
        Map.of("stuck", LOST, "started", HEALTHY)
                .forEach((name, status) -> harness.context.ledger().inventory(name, Cluster.inventory(status)));
        Stream.of("stuck", "started")
                .forEach(name -> harness.context
                        .ledger()
                        .node(
                                name,
                                NodeView.of(Cluster.node(name, GPU, 2)
                                        .editSpec()
                                        .withTaints(new Taint("NoSchedule", "starting", null, null))
                                        .endSpec()
                                        .build())));

        assertThat(harness.after(0)).isEmpty();
        assertThat(harness.after(899)).isEmpty();
        assertThat(harness.after(1)).containsExactly("POST /api/v1/namespaces/default/events");
        harness.inventory("stuck", LOST.replace("GpuLost", "MemoryFault"));
        assertThat(harness.after(3600)).isEmpty();
    }
}
