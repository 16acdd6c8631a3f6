package io.gpuinventory.controller.profile;

import static org.assertj.core.api.Assertions.assertThat;

import io.fabric8.kubernetes.api.model.PodTemplateSpec;
import io.fabric8.kubernetes.api.model.batch.v1.Job;
import io.fabric8.kubernetes.api.model.batch.v1.JobBuilder;
import io.gpuinventory.api.fleet.GpuProfile;
import io.gpuinventory.api.fleet.ProfileStatus;
import io.gpuinventory.controller.Rig;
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
    private final Rig rig = new Rig(MarkPolicy.NO_TAINTS);

    @Test
    void aProfileThatWaitsToScanAgainFollowsItsNodesAtOnce() {
        PodTemplateSpec pod = Cluster.parse("{spec: {containers: [{name: scan}]}}", PodTemplateSpec.class);
        rig.with(context -> new ProfileController(
                context, rig.client, new ScanPolicy(Map.of("registry.test", false), pod, 1), () -> true));
        rig.profile("p", "image: registry.test/app:1, builtFor: [sm_90], cudaVersion: '12.0'");
        rig.after(0);
        failTheScan();
        assertThat(rig.after(20)).noneMatch(write -> write.startsWith("POST"));
        rig.after(20);
        failTheScan();

        rig.node(Cluster.node("a", GPU, 2), "nvidia: {cudaVersion: '13.0'}, " + HEALTHY);

        assertThat(rig.after(2)).as("no new scan").allMatch(write -> write.endsWith("gpuprofiles/p/status"));
        ProfileStatus status = rig.get(GpuProfile.class, "p").getStatus();
        assertThat(status.matchingNodeCount()).isEqualTo(1);
        assertThat(status.conditions().get(0).reason()).isEqualTo("ScanFailed");
        assertThat(rig.after(62)).anyMatch(write -> write.matches("POST .*/jobs"));
    }

    private void failTheScan() {
        Job job = rig.client.resources(Job.class).list().getItems().get(0);
        rig.client
                .resource(job)
                .editStatus(same -> new JobBuilder(same)
                        .withNewStatus()
                        .addNewCondition()
                        .withType("Failed")
                        .withStatus("True")
                        .endCondition()
                        .endStatus()
                        .build());
        rig.after(3);
    }
}
