package io.gpuinventory.controller.profile;

import static org.assertj.core.api.Assertions.assertThat;

import io.fabric8.kubernetes.api.model.PodTemplateSpec;
import io.fabric8.kubernetes.api.model.batch.v1.Job;
import io.fabric8.kubernetes.api.model.batch.v1.JobBuilder;
import io.gpuinventory.api.fleet.GpuProfile;
import io.gpuinventory.api.fleet.ProfileStatus;
import io.gpuinventory.controller.ControllerHarness;
import io.gpuinventory.marks.MarkPolicy;
import io.gpuinventory.scan.ScanPolicy;
import io.gpuinventory.view.Cluster;
import java.util.Map;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Test;

class ProfileControllerTest {
    private static final String GPU = "nvidia.com/gpu";
    private static final String HEALTHY = "gpus: [" + Cluster.gpus("sm_90", 2, 81559, "") + "]";

    @AutoClose
    private final ControllerHarness harness = new ControllerHarness(MarkPolicy.NO_TAINTS);

    @Test
    void aProfileThatWaitsToScanAgainFollowsItsNodesAtOnce() {
        PodTemplateSpec pod = Cluster.parse("{spec: {containers: [{name: scan}]}}", PodTemplateSpec.class);
        harness.with(context -> new ProfileController(
                context, harness.client, new ScanPolicy(Map.of("registry.test", false), pod, 1), () -> true));
        harness.profile("p", "image: registry.test/app:1, builtFor: [sm_90], cudaVersion: '12.0'");
        harness.after(0);
        failTheScan();
        assertThat(harness.after(20)).noneMatch(write -> write.startsWith("POST"));
        harness.after(20);
        failTheScan();

        harness.node(Cluster.node("a", GPU, 2), "nvidia: {cudaVersion: '13.0'}, " + HEALTHY);

        assertThat(harness.after(2)).as("no new scan").allMatch(write -> write.endsWith("gpuprofiles/p/status"));
        ProfileStatus status = harness.get(GpuProfile.class, "p").getStatus();
        assertThat(status.matchingNodeCount()).isEqualTo(1);
        assertThat(status.conditions().get(0).reason()).isEqualTo("ScanFailed");
        assertThat(harness.after(62)).anyMatch(write -> write.matches("POST .*/jobs"));
    }

    private void failTheScan() {
        Job job = harness.client.resources(Job.class).list().getItems().get(0);
        harness.client
                .resource(job)
                .editStatus(same -> new JobBuilder(same)
                        .withNewStatus()
                        .addNewCondition()
                        .withType("Failed")
                        .withStatus("True")
                        .endCondition()
                        .endStatus()
                        .build());
        harness.after(3);
    }
}
