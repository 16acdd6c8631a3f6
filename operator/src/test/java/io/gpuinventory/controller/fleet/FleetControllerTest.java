package io.gpuinventory.controller.fleet;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.tuple;

import io.gpuinventory.api.fleet.FleetStatus;
import io.gpuinventory.api.fleet.GpuFleet;
import io.gpuinventory.api.fleet.OperatorProblem;
import io.gpuinventory.cluster.Metrics;
import io.gpuinventory.controller.ControllerHarness;
import io.gpuinventory.marks.MarkPolicy;
import io.gpuinventory.view.Cluster;
import io.gpuinventory.view.InventoryView;
import java.io.IOException;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Test;

class FleetControllerTest {
    private static final String GPU = "nvidia.com/gpu";
    private static final String HEALTHY = "gpus: [" + Cluster.gpus("sm_90", 2, 81559, "") + "]";
    private static final String LOST = "gpus: [" + Cluster.sick("sm_90", "GpuLost") + "]";

    @AutoClose
    private final ControllerHarness harness = new ControllerHarness(MarkPolicy.NO_TAINTS).with(FleetController::new);

    @Test
    void theFleetIsMadeAndMadeAgain() {
        harness.node(Cluster.node("a", GPU, 2), HEALTHY);
        harness.after(0);
        assertThat(fleet().usableGpuCount()).isEqualTo(2);

        harness.client.resources(GpuFleet.class).delete();
        harness.after(10);

        assertThat(fleet().usableGpuCount()).isEqualTo(2);
        assertThat(harness.after(60)).isEmpty();
    }

    @Test
    void aNodeWhoseJudgingThrowsIsNamedAndHoldsUpNoOther() throws IOException {
        harness.node(Cluster.node("a", GPU, 2), HEALTHY);
        harness.node(Cluster.node("b", GPU, 2), HEALTHY);
        harness.after(0);
        InventoryView sound = Cluster.inventory(HEALTHY);
        harness.context
                .ledger()
                .inventory(
                        "a",
                        new InventoryView(
                                null,
                                "",
                                "",
                                null,
                                null,
                                false,
                                false,
                                false,
                                null,
                                sound.gpus(),
                                sound.gpus(),
                                Map.of(),
                                Map.of(),
                                List.of(),
                                null,
                                null));
        harness.inventory("b", LOST);

        harness.after(1);

        assertThat(fleet().usableGpuCount()).as("a as it was, and b as it is").isEqualTo(2);
        assertThat(fleet().operatorProblems())
                .extracting(OperatorProblem::reason, OperatorProblem::subject)
                .containsExactly(tuple("NodeNotJudged", "Node a"));
        var metrics = new Metrics();
        harness.manager.report(metrics);
        assertThat(new String(metrics.text(), UTF_8))
                .contains("operator_behind 1", "operator_problems{reason=\"NodeNotJudged\"} 1");

        harness.inventory("a", LOST);
        harness.after(1);
        assertThat(fleet().operatorProblems()).isEmpty();
        assertThat(fleet().usableGpuCount()).isZero();
    }

    private FleetStatus fleet() {
        return harness.get(GpuFleet.class, GpuFleet.NAME).getStatus();
    }
}
