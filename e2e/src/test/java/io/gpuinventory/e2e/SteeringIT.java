package io.gpuinventory.e2e;

import static io.gpuinventory.e2e.Admission.onNode;
import static io.gpuinventory.e2e.Admission.skipped;
import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import io.fabric8.kubernetes.api.model.PodBuilder;
import io.gpuinventory.testing.Probed;
import io.gpuinventory.testing.Shell;
import java.nio.file.Path;
import java.util.Map;
import java.util.function.Function;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.MethodOrderer;
import org.junit.jupiter.api.Order;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.TestMethodOrder;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.junit.jupiter.api.io.TempDir;

/** The mutating policy, with the real scheduler. */
@TestMethodOrder(MethodOrderer.OrderAnnotation.class)
class SteeringIT {
    @RegisterExtension
    static final ControlPlane CLUSTER = new ControlPlane(
                    "--feature-gates=MutatingAdmissionPolicy=true",
                    "--runtime-config=admissionregistration.k8s.io/v1beta1=true")
            .fromVersion(34);

    private static final Nodes NODES = new Nodes(CLUSTER);
    private static final String AMD = "amd.com/gpu";
    private static final String NVIDIA = "nvidia.com/gpu";

    private static Admission admission;

    @BeforeAll
    static void install(@TempDir Path copy) {
        admission = Admission.failingClosed(CLUSTER, copy);
        admission.chart().install("admission.mode=enforce", "admission.vendors={amd,nvidia}");
        CLUSTER.awaitCrds();
        NODES.add("good", Probed.sketch("mi210", 4), Map.of(AMD, 4));
        NODES.add("bad", Probed.sketch("raphael", 1), Map.of(AMD, 4));
        CLUSTER.kubectl("label", "node", "bad", "liked=yes");
        CLUSTER.keep(CLUSTER.start("operator"));
        await().until(() -> admission.submit(onNode("bad", AMD)).err().contains("RocmRuntimeMissing")
                && admission.submit(Nodes.pod("p", AMD, 1)).out().contains("steered"));
    }

    @Test
    @Order(1)
    void anUnpinnedPodLandsOnTheUsableNodeThoughTheSchedulerPrefersTheOther() {
        Function<String, PodBuilder> liking = name -> Nodes.pod(name, AMD, 1)
                .editSpec()
                .withNewAffinity()
                .withNewNodeAffinity()
                .addNewPreferredDuringSchedulingIgnoredDuringExecution()
                .withWeight(100)
                .withNewPreference()
                .addNewMatchExpression()
                .withKey("liked")
                .withOperator("Exists")
                .endMatchExpression()
                .endPreference()
                .endPreferredDuringSchedulingIgnoredDuringExecution()
                .endNodeAffinity()
                .endAffinity()
                .endSpec();

        assertThat(NODES.schedule(skipped(liking.apply("control")).build())).isEqualTo("bad");
        assertThat(NODES.schedule(liking.apply("steered").build())).isEqualTo("good");
        assertThat(admission.submit(Nodes.pod("p", NVIDIA, 1)).out())
                .contains("away from nodes with gpuinventory.io/cuda.ready=false");
    }

    @Test
    @Order(1)
    void everyTermOfAnAffinityIsSteeredOnceAndWithoutAWarning() {
        PodBuilder pod = Nodes.pod("p", AMD, 1)
                .editMetadata()
                .addToAnnotations("mine", "kept")
                .endMetadata()
                .editSpec()
                .withNewAffinity()
                .withNewNodeAffinity()
                .withNewRequiredDuringSchedulingIgnoredDuringExecution()
                .addNewNodeSelectorTerm()
                .addNewMatchExpression()
                .withKey("a")
                .withOperator("Exists")
                .endMatchExpression()
                .endNodeSelectorTerm()
                .addNewNodeSelectorTerm()
                .addNewMatchField()
                .withKey("metadata.name")
                .withOperator("In")
                .withValues("bad")
                .endMatchField()
                .endNodeSelectorTerm()
                .endRequiredDuringSchedulingIgnoredDuringExecution()
                .endNodeAffinity()
                .endAffinity()
                .endSpec();

        Shell.Result once = admission.submit(pod);
        Shell.Result twice =
                CLUSTER.tryKubectl(once.succeeded(), "create", "--dry-run=server", "-o", "yaml", "-f", "-");

        assertThat(once.err()).isEmpty();
        assertThat(twice.succeeded().split("key: gpuinventory.io/rocm.ready")).hasSize(3);
        assertThat(twice.out()).contains("mine: kept");
    }

    @Test
    @Order(1)
    void podsThatArePinnedOptedOutOrWithoutAGpuAreNotSteered() {
        admission.untouched(
                Nodes.pod("p", null, 0),
                Nodes.pod("p", "amd.com/nic", 1),
                Nodes.pod("p", AMD, 0),
                skipped(Nodes.pod("p", AMD, 1)),
                onNode("good", AMD),
                Nodes.pod("p", AMD, 1)
                        .editSpec()
                        .addToNodeSelector("kubernetes.io/hostname", "good")
                        .endSpec());
    }

    @Test
    @Order(1)
    void aPodWithoutASelectorLandsWhereItsImagesProfileSays() {
        NODES.add("t4", Probed.sketch("t4", 8).nvidiaDriver("580.95.05", 13000), Map.of(NVIDIA, 8));
        NODES.add("h100", Probed.sketch("h100", 1).nvidiaDriver("580.95.05", 13000), Map.of(NVIDIA, 1));
        NODES.profile("app", "{image: reg.test/app, builtFor: [sm_90], cudaVersion: '12.8', steerPods: true}");
        await().until(() -> admission.submit(running("one")).out().contains("profile.gpuinventory.io/app"));

        assertThat(NODES.schedule(running("one").build())).isEqualTo("h100");
        CLUSTER.client.resource(running("two").build()).create();
        await().until(() -> CLUSTER.kubectl("get", "pod", "two", "-o", "yaml").contains("Unschedulable"));
        assertThat(admission
                        .submit(running("bound").editSpec().withNodeName("t4").endSpec())
                        .err())
                .contains("the image has no code for");
        assertThat(admission.submit(Nodes.pod("other", NVIDIA, 1)).succeeded())
                .doesNotContain("profile.gpuinventory.io");
    }

    private static PodBuilder running(String name) {
        return Nodes.pod(name, NVIDIA, 1)
                .editSpec()
                .editFirstContainer()
                .withImage("reg.test/app:latest")
                .endContainer()
                .endSpec();
    }

    @Test
    @Order(2)
    void inWarnModeNoPodIsChanged() {
        admission.chart().install("admission.mode=warn");

        assertThat(CLUSTER.kubectl("get", "mutatingadmissionpolicy", "-o", "name"))
                .isEmpty();
        await().untilAsserted(() ->
                assertThat(admission.submit(Nodes.pod("p", AMD, 1)).succeeded()).doesNotContain("affinity"));
        await().untilAsserted(
                        () -> assertThat(admission.submit(running("warned")).err())
                                .contains("nodeSelector: {profile.gpuinventory.io/app: \"true\"}"));
        String job = Manifests.workload("Job", "j", 1, NVIDIA, 1, "hostname: any")
                .replace("image: none", "image: reg.test/app");
        await().untilAsserted(() -> assertThat(CLUSTER.tryKubectl(job, "create", "--dry-run=server", "-f", "-")
                        .err())
                .contains("its pods may land on a node whose GPUs the image has no code for"));
    }
}
