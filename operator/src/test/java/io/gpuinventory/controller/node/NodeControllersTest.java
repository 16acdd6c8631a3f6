package io.gpuinventory.controller.node;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.tuple;

import io.fabric8.kubernetes.api.model.Node;
import io.fabric8.kubernetes.api.model.NodeCondition;
import io.gpuinventory.api.fleet.OperatorProblem;
import io.gpuinventory.api.labels.LabelKeys;
import io.gpuinventory.cluster.JsonPatch;
import io.gpuinventory.controller.ControllerHarness;
import io.gpuinventory.marks.MarkPolicy;
import io.gpuinventory.view.Cluster;
import io.gpuinventory.view.NodeView;
import java.util.Map;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;

class NodeControllersTest {
    private static final String GPU = "nvidia.com/gpu";
    private static final String HEALTHY = "gpus: [" + Cluster.gpus("sm_90", 2, 81559, "") + "]";
    private static final String LOST = "gpus: [" + Cluster.sick("sm_90", "GpuLost") + "]";

    @AutoClose
    private final ControllerHarness harness = new ControllerHarness(new MarkPolicy(true, null));

    @BeforeEach
    void wire() {
        harness.with(context -> new NodeConditionController(context, harness.rateLimiter()))
                .with(context -> new NodePlacementController(context, harness.rateLimiter()));
        harness.profile("p", "");
    }

    @Test
    void labelsComeBeforeConditionsAndANodeAtRestIsNotWritten() {
        harness.node(Cluster.node("a", GPU, 2), HEALTHY);

        assertThat(harness.after(0)).containsExactly("PATCH /api/v1/nodes/a", "PATCH /api/v1/nodes/a/status");
        assertThat(view().profileLabels()).containsOnlyKeys(LabelKeys.PROFILE_PREFIX + "p");
        assertThat(view().conditions()).map(NodeCondition::getStatus).containsExactly("True", "False");
        assertThat(harness.after(3600)).isEmpty();
    }

    @Test
    void aLabelThatGoesJustBeforeOurOwnPatchComesBack() {
        harness.node(Cluster.node("a", GPU, 2), HEALTHY);
        harness.after(0);
        new JsonPatch().labels(view().profileLabels(), Map.of()).applyToNode(harness.client, "a");
        harness.profile("q", "");

        harness.after(0, harness.context.cache().nodes);
        harness.after(10);

        assertThat(view().profileLabels())
                .containsOnlyKeys(LabelKeys.PROFILE_PREFIX + "p", LabelKeys.PROFILE_PREFIX + "q");
        assertThat(harness.after(3600)).isEmpty();
    }

    @Test
    void aConditionThatIsRefusedWaitsAsideAndIsNamedWhenItHasWaitedLong() {
        harness.node(Cluster.node("a", GPU, 2), LOST);
        harness.refused = "PATCH .*nodes/a/status";

        harness.after(0);
        assertThat(view().taints()).hasSize(1);
        assertThat(harness.after(0)).isEmpty();
        harness.after(121);
        assertThat(harness.context.problems().get())
                .extracting(OperatorProblem::reason, OperatorProblem::subject)
                .containsExactly(tuple("WriteDelayed", "condition a"));

        harness.refused = "none";
        harness.after(30);
        assertThat(view().conditions()).hasSize(2);
        assertThat(harness.context.problems().get()).isEmpty();
    }

    @Test
    void whileProfilesCannotBeWatchedTheirLabelsStayAndTaintsFollow() {
        harness.node(
                Cluster.node("a", GPU, 2)
                        .editMetadata()
                        .addToLabels(LabelKeys.PROFILE_PREFIX + "p", "true")
                        .endMetadata(),
                LOST);

        harness.after(0, harness.context.cache().profiles);
        assertThat(view().taints()).hasSize(1);
        assertThat(view().profileLabels()).hasSize(1);

        harness.after(10);
        assertThat(view().profileLabels()).isEmpty();
    }

    private NodeView view() {
        return NodeView.of(harness.get(Node.class, "a"));
    }
}
