package io.gpuinventory.controller.failedpod;

import static org.assertj.core.api.Assertions.assertThat;

import io.fabric8.kubernetes.api.model.Pod;
import io.fabric8.kubernetes.api.model.resource.v1.ResourceClaim;
import io.fabric8.kubernetes.api.model.resource.v1.ResourceSlice;
import io.gpuinventory.cluster.JsonPatch;
import io.gpuinventory.controller.ControllerHarness;
import io.gpuinventory.marks.MarkPolicy;
import io.gpuinventory.view.Cluster;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Test;

class FailedPodControllerTest {
    private static final String GPU = "nvidia.com/gpu";
    private static final String HEALTHY = "gpus: [" + Cluster.gpus("sm_90", 2, 81559, "") + "]";

    @AutoClose
    private final ControllerHarness harness =
            new ControllerHarness(MarkPolicy.NO_TAINTS).with(FailedPodController::new);

    private static final String FAILED =
            "gpus: [{id: x, uuid: GPU-0, vendor: nvidia, usable: 'False', heldBy: [%s]}], findings: [{reason: GpuLost, severity: Error, action: Reboot, gpuIds: [x], since: '%s'}]";

    @Test
    void aPodIsToldOnceOfEachFaultAndNoNodeCanNameAnothersPod() {
        harness.node(Cluster.node("a", GPU, 2), HEALTHY);
        String holders = pod("holder", "a", "") + ", " + pod("elsewhere", "b", "");
        pod("bystander", "a", "");

        harness.inventory("a", FAILED.formatted(holders, "first"));
        harness.after(0);
        pod("later", "a", "");
        assertThat(harness.after(60)).isEmpty();
        harness.inventory("a", FAILED.formatted(holders, "second"));
        harness.after(0);

        assertThat(told()).containsExactly("holder", "holder");
    }

    @Test
    void aDeviceThatItsDriverNoLongerPublishesIsRemembered() {
        harness.node(Cluster.node("a", GPU, 0), "gpus: [{id: x, uuid: GPU-0, vendor: nvidia, usable: 'True'}]");
        harness.client
                .resource(Cluster.parse(
                        "{apiVersion: resource.k8s.io/v1, kind: ResourceSlice, metadata: {name: a}, spec: {driver: gpu.nvidia.com, nodeName: a, pool: {name: a, generation: 1, resourceSliceCount: 1}, devices: [{name: gpu-0, attributes: {type: {string: gpu}, uuid: {string: GPU-0}}}]}}",
                        ResourceSlice.class))
                .create();
        ResourceClaim claim = harness.client
                .resource(Cluster.parse("{metadata: {name: c, namespace: team}, spec: {}}", ResourceClaim.class))
                .create();
        new JsonPatch()
                .add(
                        "/status",
                        Map.of(
                                "allocation",
                                Map.of(
                                        "devices",
                                        Map.of(
                                                "results",
                                                List.of(Map.of(
                                                        "driver", "gpu.nvidia.com", "pool", "a", "device", "gpu-0"))))))
                .applyToStatus(harness.client, claim);
        pod("claimer", "a", "resourceClaims: [{name: gpu, resourceClaimName: c}], ");
        harness.after(0);
        harness.client.resources(ResourceSlice.class).delete();
        harness.after(0);

        harness.inventory("a", FAILED.formatted("", "first"));
        harness.after(0);

        assertThat(told()).containsExactly("claimer");
    }

    private String pod(String name, String node, String more) {
        return harness.client
                .resource(Cluster.parse(
                        "{metadata: {name: %s, namespace: team}, spec: {%snodeName: %s, containers: [{resources: {limits: {%s: 1}}}]}}"
                                .formatted(name, more, node, GPU),
                        Pod.class))
                .create()
                .getMetadata()
                .getUid();
    }

    private List<String> told() {
        return harness.client.v1().events().inNamespace("team").list().getItems().stream()
                .map(event -> event.getInvolvedObject().getName())
                .toList();
    }
}
