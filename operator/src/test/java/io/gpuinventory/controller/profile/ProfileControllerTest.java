package io.gpuinventory.controller.profile;

import static org.assertj.core.api.Assertions.assertThat;

import io.fabric8.kubernetes.api.model.PodTemplateSpec;
import io.gpuinventory.api.Condition;
import io.gpuinventory.api.fleet.GpuProfile;
import io.gpuinventory.api.fleet.ProfileSpec;
import io.gpuinventory.api.fleet.ProfileStatus;
import io.gpuinventory.controller.ControllerHarness;
import io.gpuinventory.marks.MarkPolicy;
import io.gpuinventory.scan.ImageBook;
import io.gpuinventory.scan.Images;
import io.gpuinventory.scan.ScanPolicy;
import io.gpuinventory.scan.ScanReport;
import io.gpuinventory.view.Cluster;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;

class ProfileControllerTest {
    private static final String GPU = "nvidia.com/gpu";
    private static final String HEALTHY = "gpus: [" + Cluster.gpus("sm_90", 2, 81559, "") + "]";

    @AutoClose
    private final ControllerHarness harness = new ControllerHarness(MarkPolicy.NO_TAINTS);

    private final ImageBook images =
            new ImageBook(new ScanPolicy(Map.of("registry.test", false), new PodTemplateSpec(), 1));

    @BeforeEach
    void start() {
        harness.with(context -> new ProfileController(context, images));
        harness.node(Cluster.node("a", GPU, 2), "nvidia: {cudaVersion: '13.0'}, " + HEALTHY);
    }

    @Test
    void aProfileWhoseScanHasFailedFollowsItsNodesAtOnce() {
        harness.profile("p", "image: registry.test/app:1, builtFor: [sm_90], cudaVersion: '12.0'");
        harness.after(0);
        scan("app:1", ScanReport.failed(ScanReport.FAILED, "killed"));

        harness.node(Cluster.node("b", GPU, 2), "nvidia: {cudaVersion: '13.0'}, " + HEALTHY);
        harness.after(2);

        assertThat(status("p").matchingNodeCount()).isEqualTo(2);
        assertThat(reasons("p")).containsExactly("ScanFailed");
    }

    @Test
    void aChangeIsJudgedAtOnceThoughItsScanNeverStarts() {
        readProfile("p", "");
        assertThat(status("p").matchingNodeCount()).isOne();

        change("p", "image: registry.test/app:1, minMemory: 500G");

        assertThat(status("p").matchingNodeCount()).isZero();
        assertThat(reasons("p")).containsExactly("Scanning");
    }

    @Test
    void whenTheTagIsRaisedTheLastAnswerSteersBothTagsUntilThereIsANewOne() {
        readProfile("p", ", steerPods: true");

        change("p", "image: registry.test/app:2, steerPods: true");
        assertThat(steered()).containsKeys("registry.test/app:1", "registry.test/app:2");
        assertThat(status("p").matchingNodeCount()).isOne();

        scan("app:2", Images.report("sm_70"));
        assertThat(steered()).containsKey("registry.test/app:2").doesNotContainKey("registry.test/app:1");
        assertThat(reasons("p")).containsExactly("NoNodeMatches", "Steering");

        change("p", "image: registry.test/other:1, steerPods: true");
        assertThat(reasons("p")).containsExactly("Scanning", "ImageNotKnown");
    }

    @Test
    void aTagThatMovesChangesNoProfileUntilItsSpecChanges() {
        readProfile("p", "");

        scan("app:1", Images.report("sm_70"));
        assertThat(status("p").image().builtFor()).containsExactly("sm_90");

        change("p", "image: registry.test/app:1, minCount: 1");
        assertThat(status("p").image().builtFor())
                .as("that scan began before the change")
                .containsExactly("sm_90");
        scan("app:1", ScanReport.UNCHANGED);
        assertThat(status("p").image().builtFor()).containsExactly("sm_70");
    }

    private void readProfile(String name, String more) {
        harness.profile(name, "image: registry.test/app:1" + more);
        harness.after(0);
        scan("app:1", Images.report("sm_90"));
    }

    private void change(String name, String spec) {
        harness.client.resources(GpuProfile.class).withName(name).edit(profile -> {
            profile.setSpec(Cluster.parse("{" + spec + "}", ProfileSpec.class));
            return profile;
        });
        harness.after(2);
        harness.after(2);
    }

    private void scan(String image, ScanReport report) {
        Images.scan(
                images,
                "registry.test/" + image,
                report,
                harness.context.clock().instant());
        harness.after(2);
        harness.after(2);
        harness.after(2);
    }

    private Map<String, String> steered() {
        return harness.context.ledger().fleet(Cluster.STAMP).steeredImages();
    }

    private ProfileStatus status(String name) {
        return harness.get(GpuProfile.class, name).getStatus();
    }

    private List<String> reasons(String name) {
        return status(name).conditions().stream().map(Condition::reason).toList();
    }
}
