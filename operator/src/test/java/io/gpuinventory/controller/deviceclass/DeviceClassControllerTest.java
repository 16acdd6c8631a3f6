package io.gpuinventory.controller.deviceclass;

import static org.assertj.core.api.Assertions.assertThat;

import io.fabric8.kubernetes.api.model.resource.v1.DeviceClass;
import io.gpuinventory.controller.ControllerHarness;
import io.gpuinventory.marks.MarkPolicy;
import io.gpuinventory.view.Cluster;
import io.gpuinventory.view.ProfileClass;
import java.util.List;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Test;

class DeviceClassControllerTest {
    private static final String GPU = "nvidia.com/gpu";
    private static final String HEALTHY = "gpus: [" + Cluster.gpus("sm_90", 2, 81559, "") + "]";

    @AutoClose
    private final ControllerHarness harness =
            new ControllerHarness(MarkPolicy.NO_TAINTS).with(DeviceClassController::new);

    @Test
    void aProfileGetsItsClassAndAClassThatSomeoneChangesIsMended() {
        harness.node(Cluster.node("a", GPU, 2), HEALTHY);
        harness.profile("p", "builtFor: [sm_90]");
        harness.after(0);
        DeviceClass made = harness.get(DeviceClass.class, ProfileClass.nameFor("p"));
        List<String> expressions = ProfileClass.expressions(made);
        assertThat(expressions).singleElement().asString().contains("gpu.nvidia.com");

        made.getSpec().getSelectors().get(0).getCel().setExpression("true");
        harness.client.resource(made).update();
        harness.after(0);

        assertThat(ProfileClass.expressions(harness.client.resource(made).get()))
                .isEqualTo(expressions);
        assertThat(harness.after(60)).isEmpty();
    }
}
