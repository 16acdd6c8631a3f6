package io.gpuinventory.e2e;

import static io.gpuinventory.e2e.Admission.onNode;
import static io.gpuinventory.e2e.Admission.skipped;
import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import io.fabric8.kubernetes.api.model.PodBuilder;
import io.gpuinventory.api.labels.LabelKeys;
import io.gpuinventory.testing.Probed;
import io.gpuinventory.testing.Shell;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.function.BiFunction;
import java.util.stream.Stream;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.MethodOrderer;
import org.junit.jupiter.api.Order;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.TestMethodOrder;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** The validating policies on a real API server, fed by the real operator under the chart's own account. */
@TestMethodOrder(MethodOrderer.OrderAnnotation.class)
class AdmissionIT {
    @RegisterExtension
    static final ControlPlane CLUSTER = new ControlPlane();

    private static final Nodes NODES = new Nodes(CLUSTER);
    private static final String AMD = "amd.com/gpu";
    private static final String NVIDIA = "nvidia.com/gpu";
    private static final String HOSTNAME = "kubernetes.io/hostname";
    private static final String POOLS = "admission.poolLabels={pool=gpu,example.com/gpu}";

    private static Admission admission;

    @BeforeAll
    static void install(@TempDir Path copy) throws IOException {
        admission = Admission.failingClosed(CLUSTER, copy);
        admission
                .chart()
                .install("admission.mode=enforce", "admission.vendors={amd,nvidia}", "operator.replicas=2", POOLS);
        CLUSTER.awaitCrds();
        NODES.add("good", Probed.sketch("mi210", 4).renderGroup(109), Map.of(AMD, 4));
        NODES.add("bad", Probed.sketch("raphael", 1), Map.of(AMD, 4, "amd.com/nic", 1));
        NODES.add("unknown", Probed.denyingKfd(Probed.sketch("mi210", 1)), Map.of());
        NODES.add("no-fabric", Probed.sketch("h100", 1).reply("cuInit", 802, ""), Map.of(NVIDIA, 1));
        CLUSTER.kubectl("label", "node", "bad", "--overwrite", HOSTNAME + "=attic");
        Path kubeconfig = CLUSTER.credentials.writeKubeconfig("account", CLUSTER.token("gpu-inventory-operator"));
        Files.writeString(
                kubeconfig,
                Files.readString(kubeconfig).replace("user: test}", "user: test, namespace: gpu-inventory}"));
        CLUSTER.keep(CLUSTER.start("operator", "--kubeconfig", kubeconfig, "--leader-elect"));
        await().until(() -> admission.submit(onNode("bad", AMD)).err().contains("RocmRuntimeMissing"));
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
            Shell.Result result = admission.submit(pod);

            assertThat(result.exit()).isOne();
            assertThat(result.err())
                    .contains(
                            "node bad cannot run ROCm: RocmRuntimeMissing",
                            "node bad gpuinventory.io/allow-arch=gfx1036",
                            "gpuinventory.io/admission=skip");
        }
        assertThat(admission.submit(onNode("no-fabric", NVIDIA)).err())
                .contains("denied", "cannot run CUDA: FabricNotReady", "nvidia-fabricmanager");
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

        admission.untouched(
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
                .forEach(pod -> assertThat(admission.submit(pod).err())
                        .startsWith("Warning")
                        .contains("supplementalGroups: [109]"));
        admission.untouched(nobody.editSpec()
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

    @ParameterizedTest
    @Order(1)
    @ValueSource(strings = {"Deployment", "StatefulSet", "DaemonSet", "Job", "CronJob"})
    void aWorkloadDrawsItsPodsWarningsAndIsNeverDenied(String kind) {
        BiFunction<String, String, String> warnings = (resource, spec) -> {
            Shell.Result result = CLUSTER.tryKubectl(
                    Manifests.workload(kind, "w", 1, resource, 1, spec), "apply", "--dry-run=server", "-f", "-");
            assertThat(result.succeeded()).contains("created");
            return result.err();
        };

        assertThat(warnings.apply(AMD, "nodeName: bad"))
                .startsWith("Warning")
                .contains("node bad cannot run ROCm: RocmRuntimeMissing", "allow-arch=gfx1036");
        assertThat(warnings.apply(NVIDIA, "hostname: any"))
                .contains("its pods may land on a node that cannot run CUDA");
        assertThat(warnings.apply(AMD, "nodeName: good, securityContext: {runAsUser: 1}"))
                .contains("supplementalGroups: [109]");
        assertThat(warnings.apply(AMD, "nodeName: good") + warnings.apply("amd.com/nic", "nodeName: bad"))
                .isEmpty();
    }

    @Test
    @Order(1)
    void deletingAProfileThatPodsSelectDrawsAWarning() {
        NODES.profile("used", "{}");
        NODES.profile("unused", "{}");
        NODES.schedule(Nodes.pod("user", AMD, 1)
                .editSpec()
                .addToNodeSelector(LabelKeys.PROFILE_PREFIX + "used", "true")
                .endSpec()
                .build());
        await().until(() -> NODES.profileStatus("used").podCount() == 1);

        assertThat(CLUSTER.tryKubectl("", "delete", "gpuprofile", "unused").err())
                .isEmpty();
        Shell.Result used = CLUSTER.tryKubectl("", "delete", "gpuprofile", "used");
        assertThat(used.succeeded()).contains("deleted");
        assertThat(used.err()).startsWith("Warning").contains("the profile used is selected by 1 pod.");
    }

    @Test
    @Order(2)
    void aRepairedNodeIsAdmittedAgain() {
        NODES.label("bad", Probed.sketch("raphael", 1).rocm("6.4.1"));
        await().until(() -> admission.submit(onNode("bad", AMD)).exit() == 0);
        label("bad", "pool=gpu").succeeded();

        NODES.label("bad", Probed.sketch("raphael", 1));
        await().until(() -> admission.submit(onNode("bad", AMD)).exit() == 1);
    }

    @Test
    @Order(3)
    void inWarnModeTheSamePodsGetAWarning() {
        admission.chart().install("admission.vendors={amd,nvidia}", "operator.replicas=2", POOLS);
        await().until(() -> admission.submit(onNode("bad", AMD)).exit() == 0);

        assertThat(admission.submit(onNode("bad", AMD)).err())
                .startsWith("Warning")
                .contains("RocmRuntimeMissing");
        assertThat(admission.submit(Nodes.pod("p", AMD, 1)).err())
                .startsWith("Warning")
                .contains("nodeSelector: {gpuinventory.io/rocm.ready: \"true\"}");
        assertThat(admission.submit(Nodes.pod("p", NVIDIA, 1)).err())
                .startsWith("Warning")
                .contains("cuda.ready");
        assertThat(label("bad", "pool=gpu").err()).startsWith("Warning");
        admission.untouched(Nodes.pod("p", AMD, 1)
                .editSpec()
                .addToNodeSelector("gpuinventory.io/rocm.ready", "true")
                .endSpec());
    }

    @Test
    @Order(4)
    void whenDisabledOnlyTheConfinementIsLeft() {
        admission.chart().install("admission.mode=disabled");

        assertThat(CLUSTER.kubectl("get", "validatingadmissionpolicy", "-o", "name"))
                .hasLineCount(2)
                .contains("confine-labeller", "confine-operator");
        await().until(() -> admission.submit(onNode("bad", AMD)).err().isEmpty());
    }

    private static Shell.Result label(String node, String label) {
        return CLUSTER.tryKubectl("", "label", "node", node, label, "--dry-run=server");
    }
}
