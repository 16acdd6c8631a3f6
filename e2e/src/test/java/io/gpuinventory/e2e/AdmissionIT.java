package io.gpuinventory.e2e;

import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import io.fabric8.kubernetes.api.model.PodBuilder;
import io.gpuinventory.testing.Probed;
import io.gpuinventory.testing.Shell;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.function.Function;
import java.util.stream.Stream;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.MethodOrderer;
import org.junit.jupiter.api.Order;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.TestMethodOrder;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.junit.jupiter.api.io.TempDir;

/** The policies on a real API server and scheduler, fed by the real operator under the chart's own account. */
@TestMethodOrder(MethodOrderer.OrderAnnotation.class)
class AdmissionIT {
    @RegisterExtension
    static final ControlPlane CLUSTER = new ControlPlane(
            "--feature-gates=MutatingAdmissionPolicy=true",
            "--runtime-config=admissionregistration.k8s.io/v1beta1=true");

    private static final Nodes NODES = new Nodes(CLUSTER);
    private static final String AMD = "amd.com/gpu";
    private static final String NVIDIA = "nvidia.com/gpu";
    private static final String HOSTNAME = "kubernetes.io/hostname";
    private static final String POOLS = "admission.poolLabels={pool=gpu,example.com/gpu}";

    @TempDir
    static Path copy;

    @BeforeAll
    static void install() throws IOException {
        // In the copy that is installed the policies fail closed: Ignore would hide a mistake in an expression.
        Shell.run("cp", "-R", Chart.FOLDER, copy.resolve("chart")).succeeded();
        Shell.run(
                        "find",
                        copy,
                        "-type",
                        "f",
                        "-exec",
                        "sed",
                        "-i",
                        "s/failurePolicy: Ignore/failurePolicy: Fail/",
                        "{}",
                        "+")
                .succeeded();
        chart().install("admission.mode=enforce", "admission.vendors={amd,nvidia}", "operator.replicas=2", POOLS);
        CLUSTER.awaitCrds();

        NODES.add("good", Probed.sketch("mi210", 4).renderGroup(109), Map.of(AMD, 4));
        NODES.add("bad", Probed.sketch("raphael", 1), Map.of(AMD, 4, "amd.com/nic", 1));
        NODES.add("unknown", Probed.denyingKfd(Probed.sketch("mi210", 1)), Map.of());
        NODES.add("no-fabric", Probed.sketch("h100", 1).reply("cuInit", 802, ""), Map.of(NVIDIA, 1));
        CLUSTER.kubectl("label", "node", "bad", "--overwrite", HOSTNAME + "=attic", "liked=yes");
        Path kubeconfig = CLUSTER.credentials.writeKubeconfig("account", CLUSTER.token("gpu-inventory-operator"));
        Files.writeString(
                kubeconfig,
                Files.readString(kubeconfig).replace("user: test}", "user: test, namespace: gpu-inventory}"));
        CLUSTER.keep(CLUSTER.start("operator", "--kubeconfig", kubeconfig, "--leader-elect"));
        await().until(() -> submit(onNode("bad", AMD)).err().contains("RocmRuntimeMissing")
                && submit(Nodes.pod("p", AMD, 1)).out().contains("steered"));
    }

    @Test
    @Order(1)
    void aPinnedPodIsRefusedWithReasonRemedyAndTheWayOut() {
        for (PodBuilder pod : List.of(
                onNode("bad", AMD),
                onNode("bad", "amd.com/cpx_nps4"),
                Nodes.pod("p", AMD, 1)
                        .editSpec()
                        .addToNodeSelector(HOSTNAME, "attic")
                        .endSpec())) {
            Shell.Result result = submit(pod);

            assertThat(result.exit()).isOne();
            assertThat(result.err())
                    .contains(
                            "node bad cannot run ROCm: RocmRuntimeMissing",
                            "node bad gpuinventory.io/allow-arch=gfx1036",
                            "gpuinventory.io/admission=skip");
        }
        assertThat(submit(onNode("no-fabric", NVIDIA)).err())
                .contains("denied", "cannot run CUDA: FabricNotReady", "nvidia-fabricmanager");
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
        assertThat(submit(Nodes.pod("p", NVIDIA, 1)).out())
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

        Shell.Result once = submit(pod);
        Shell.Result twice =
                CLUSTER.tryKubectl(once.succeeded(), "create", "--dry-run=server", "-o", "yaml", "-f", "-");

        assertThat(once.err()).isEmpty();
        assertThat(twice.succeeded().split("key: gpuinventory.io/rocm.ready")).hasSize(3);
        assertThat(twice.out()).contains("mine: kept");
    }

    @Test
    @Order(1)
    void otherPodsAreUntouched() {
        CLUSTER.kubectl("create", "namespace", "media");
        CLUSTER.kubectl("label", "namespace", "media", "gpuinventory.io/admission=skip");
        await().until(() -> CLUSTER.client
                        .serviceAccounts()
                        .inNamespace("media")
                        .withName("default")
                        .get()
                != null);

        untouched(
                Nodes.pod("p", null, 0),
                onNode("bad", null),
                onNode("bad", "amd.com/nic"),
                Nodes.pod("p", "amd.com/nic", 1),
                Nodes.pod("p", AMD, 0),
                skipped(onNode("bad", AMD)),
                skipped(Nodes.pod("p", AMD, 1)),
                onNode("bad", AMD).editMetadata().withNamespace("media").endMetadata(),
                onNode("unknown", AMD),
                onNode("good", AMD),
                Nodes.pod("p", AMD, 1)
                        .editSpec()
                        .addToNodeSelector(HOSTNAME, "bad")
                        .endSpec());
    }

    @Test
    @Order(1)
    void aNonRootPodWithoutTheRenderGroupIsWarned() {
        PodBuilder nobody = onNode("good", AMD)
                .editSpec()
                .withNewSecurityContext()
                .withRunAsUser(65534L)
                .endSecurityContext()
                .endSpec();
        PodBuilder nonRootContainer = onNode("good", AMD)
                .editSpec()
                .editFirstContainer()
                .withNewSecurityContext()
                .withRunAsNonRoot()
                .endSecurityContext()
                .endContainer()
                .endSpec();

        Stream.of(nobody, nonRootContainer)
                .forEach(pod ->
                        assertThat(submit(pod).err()).startsWith("Warning").contains("supplementalGroups: [109]"));
        untouched(nobody.editSpec()
                .editSecurityContext()
                .withSupplementalGroups(109L)
                .endSecurityContext()
                .endSpec());
    }

    @Test
    @Order(1)
    void anUnusableNodeCannotBeEnrolled() {
        assertThat(label("bad", "pool=gpu").err())
                .contains("denied", "by the label pool", "RocmRuntimeMissing", "allow-arch=gfx1036");
        assertThat(label("no-fabric", "example.com/gpu=any").err()).contains("denied", "FabricNotReady");

        Stream.of(label("bad", "pool=cpu"), label("good", "pool=gpu"), label("unknown", "pool=gpu"))
                .forEach(Shell.Result::succeeded);
    }

    @Test
    @Order(2)
    void aRepairedNodeIsAdmittedAgain() {
        NODES.label("bad", Probed.sketch("raphael", 1).rocm("6.4.1"));
        await().until(() -> submit(onNode("bad", AMD)).exit() == 0);
        label("bad", "pool=gpu").succeeded();

        NODES.label("bad", Probed.sketch("raphael", 1));
        await().until(() -> submit(onNode("bad", AMD)).exit() == 1);
    }

    @Test
    @Order(3)
    void inWarnModeTheSamePodsGetAWarningAndNoChange() {
        chart().install("admission.vendors={amd,nvidia}", "operator.replicas=2", POOLS);
        await().until(() -> submit(onNode("bad", AMD)).exit() == 0
                && !submit(Nodes.pod("p", AMD, 1)).out().contains("affinity"));

        assertThat(submit(onNode("bad", AMD)).err()).startsWith("Warning").contains("RocmRuntimeMissing");
        assertThat(submit(Nodes.pod("p", AMD, 1)).err())
                .startsWith("Warning")
                .contains("nodeSelector: {gpuinventory.io/rocm.ready: \"true\"}");
        assertThat(submit(Nodes.pod("p", NVIDIA, 1)).err())
                .startsWith("Warning")
                .contains("cuda.ready");
        assertThat(label("bad", "pool=gpu").err()).startsWith("Warning");
        untouched(Nodes.pod("p", AMD, 1)
                .editSpec()
                .addToNodeSelector("gpuinventory.io/rocm.ready", "true")
                .endSpec());
    }

    @Test
    @Order(4)
    void whenDisabledOnlyTheConfinementIsLeft() {
        chart().install("admission.mode=disabled");

        assertThat(CLUSTER.kubectl("get", "validatingadmissionpolicy,mutatingadmissionpolicy", "-o", "name"))
                .hasLineCount(1)
                .contains("confine-labeller");
        await().until(() -> submit(onNode("bad", AMD)).err().isEmpty());
    }

    private static void untouched(PodBuilder... pods) {
        for (PodBuilder pod : pods) {
            Shell.Result result = submit(pod);
            assertThat(result.succeeded()).doesNotContain("affinity", "steered");
            assertThat(result.err()).isEmpty();
        }
    }

    private static Shell.Result submit(PodBuilder pod) {
        return CLUSTER.tryKubectl(
                CLUSTER.client.getKubernetesSerialization().asYaml(pod.build()),
                "create",
                "--dry-run=server",
                "-o",
                "yaml",
                "-f",
                "-");
    }

    private static Shell.Result label(String node, String label) {
        return CLUSTER.tryKubectl("", "label", "node", node, label, "--dry-run=server");
    }

    private static PodBuilder onNode(String node, String resource) {
        return Nodes.pod("p", resource, 1).editSpec().withNodeName(node).endSpec();
    }

    private static PodBuilder skipped(PodBuilder pod) {
        return pod.editMetadata()
                .addToLabels("gpuinventory.io/admission", "skip")
                .endMetadata();
    }

    private static Chart chart() {
        return new Chart(CLUSTER.kubeconfig("admin"), copy.resolve("chart"));
    }
}
