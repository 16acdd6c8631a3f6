package io.gpuinventory.controller.fleet;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.tuple;

import io.gpuinventory.api.fleet.FleetStatus;
import io.gpuinventory.api.fleet.GpuFleet;
import io.gpuinventory.api.fleet.OperatorProblem;
import io.gpuinventory.cluster.Metrics;
import io.gpuinventory.controller.Rig;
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
    private final Rig rig = new Rig(MarkPolicy.NO_TAINTS).with(FleetController::new);

    @Test
    void theFleetIsMadeAndMadeAgain() {
        rig.node(Cluster.node("a", GPU, 2), HEALTHY);
        rig.after(0);
        assertThat(fleet().usableGpuCount()).isEqualTo(2);

        rig.client.resources(GpuFleet.class).delete();
        rig.after(10);

        assertThat(fleet().usableGpuCount()).isEqualTo(2);
        assertThat(rig.after(60)).isEmpty();
    }

    @Test
    void aNodeWhoseJudgingThrowsIsNamedAndHoldsUpNoOther() throws IOException {
        rig.node(Cluster.node("a", GPU, 2), HEALTHY);
        rig.node(Cluster.node("b", GPU, 2), HEALTHY);
        rig.after(0);
        InventoryView sound = Cluster.inventory(HEALTHY);
        rig.context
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
                                null,
                                sound.gpus(),
                                sound.gpus(),
                                Map.of(),
                                Map.of(),
                                List.of(),
                                null));
        rig.inventory("b", LOST);

        rig.after(1);

        assertThat(fleet().usableGpuCount()).as("a as it was, and b as it is").isEqualTo(2);
        assertThat(fleet().operatorProblems())
                .extracting(OperatorProblem::reason, OperatorProblem::subject)
                .containsExactly(tuple("NodeNotJudged", "Node a"));
        var metrics = new Metrics();
        rig.manager.report(metrics);
        assertThat(new String(metrics.text(), UTF_8))
                .contains("operator_behind 1", "operator_problems{reason=\"NodeNotJudged\"} 1");

        rig.inventory("a", LOST);
        rig.after(1);
        assertThat(fleet().operatorProblems()).isEmpty();
        assertThat(fleet().usableGpuCount()).isZero();
    }

    private FleetStatus fleet() {
        return rig.get(GpuFleet.class, GpuFleet.NAME).getStatus();
    }
}
