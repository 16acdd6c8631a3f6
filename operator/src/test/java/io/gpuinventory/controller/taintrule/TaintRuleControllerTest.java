package io.gpuinventory.controller.taintrule;

import static org.assertj.core.api.Assertions.assertThat;

import io.fabric8.kubernetes.api.model.resource.v1.ResourceSlice;
import io.gpuinventory.controller.ControllerHarness;
import io.gpuinventory.marks.MarkPolicy;
import io.gpuinventory.view.Cluster;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Test;

class TaintRuleControllerTest {
    private static final String GPU = "nvidia.com/gpu";
    private static final String HEALTHY = "gpus: [" + Cluster.gpus("sm_90", 2, 81559, "") + "]";

    @AutoClose
    private final ControllerHarness harness = new ControllerHarness(new MarkPolicy(false, null, false, true));

    @Test
    void theDeviceOfAnUnusableGpuIsTaintedUntilItIsMended() {
        harness.with(context -> new TaintRuleController(context, harness.rateLimiter()));
        harness.node(
                Cluster.node("a", GPU, 0),
                "gpus: [{id: x, uuid: GPU-0, vendor: nvidia, usable: 'False', heldBy: [a]}], findings: [{reason: GpuLost, severity: Error, action: Reboot, gpuIds: [x], since: 'a'}]");
        harness.client
                .resource(Cluster.parse(
                        "{apiVersion: resource.k8s.io/v1, kind: ResourceSlice, metadata: {name: a}, spec: {driver: gpu.nvidia.com, nodeName: a, pool: {name: a, generation: 1, resourceSliceCount: 1}, devices: [{name: gpu-0, attributes: {type: {string: gpu}, uuid: {string: GPU-0}}}]}}",
                        ResourceSlice.class))
                .create();

        assertThat(harness.after(0)).singleElement().asString().matches("POST .*/devicetaintrules");
        harness.inventory("a", HEALTHY);
        assertThat(harness.after(0))
                .singleElement()
                .asString()
                .matches("DELETE .*/devicetaintrules/gpu-inventory-a-gpu-0-.*");
    }
}
