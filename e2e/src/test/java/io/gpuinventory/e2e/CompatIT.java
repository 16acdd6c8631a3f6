package io.gpuinventory.e2e;

import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import io.fabric8.kubernetes.api.model.Node;
import io.gpuinventory.api.labels.LabelKeys;
import io.gpuinventory.api.labels.PeerKeys;
import io.gpuinventory.testing.DiskHost;
import io.gpuinventory.testing.Probed;
import io.gpuinventory.testing.Shell;
import io.gpuinventory.testing.StandInDriver;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.regex.Pattern;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.junit.jupiter.api.io.TempDir;

/** Living with other labellers, under the chart's own account and policy. */
@Tag("long")
class CompatIT {
    @RegisterExtension
    static final ControlPlane CLUSTER = new ControlPlane();

    private static final String PRODUCT = "nvidia.com/gpu.product";
    private static final String VRAM = "amd.com/gpu.vram";

    private final Nodes nodes = new Nodes(CLUSTER);

    @TempDir
    Path root;

    @BeforeAll
    static void install() {
        new Chart(CLUSTER.kubeconfig("admin")).install("labeller.compat={nvidia,amd}");
        CLUSTER.awaitCrds();
    }

    @BeforeEach
    void makeHost() {
        new StandInDriver(new DiskHost(root).with(Probed.sketch("mi210", 1))).h200(5);
    }

    @Test
    void thePolicyIsWidenedByJustOurKeysAndPruneRemovesJustThose() throws IOException {
        nodes.add("alone");
        CLUSTER.kubectl("label", "node", "alone", "nvidia.com/gpu.present=true", "nvidia.com/gpu.machine=by-hand");
        Map<String, String> before = nodes.labels("alone");
        Path token = CLUSTER.labellerKubeconfig("alone");
        Daemon labeller = CLUSTER.start(
                "labeller", "--kubeconfig", token, "--node-name=alone", "--host-root", root, "--compat", "NVIDIA, amd");

        await().untilAsserted(() -> assertThat(nodes.labels("alone"))
                .containsEntry(PRODUCT, "NVIDIA-H200")
                .containsEntry(VRAM, "64G")
                .containsEntry("nvidia.com/gpu.machine", "by-hand"));
        await().until(() -> CLUSTER.tryKubectl(
                        "", "--kubeconfig", token, "label", "node", "alone", "a=b", "--dry-run=server")
                .err()
                .contains("may change only labels"));
        for (String label : List.of(
                "nvidia.com/gpu.deploy.driver=false",
                "nvidia.com/mig.config=all-disabled",
                "nvidia.com/gpu.present-",
                "amd.com/other=x")) {
            assertThat(CLUSTER.tryKubectl("", "--kubeconfig", token, "label", "node", "alone", label)
                            .err())
                    .as(label)
                    .contains("may change only labels");
        }
        assertThat(Chart.template("labeller.compat={nvidia,amd}").succeeded())
                .contains(PeerKeys.PATTERNS.values().stream()
                        .map(Pattern::pattern)
                        .toList());
        assertThat(Chart.template().succeeded()).doesNotContain("sharing-strategy");

        labeller.stop();
        CLUSTER.run("prune").succeeded();
        assertThat(nodes.labels("alone")).isEqualTo(before);
    }

    @Test
    void itStandsBackFromARivalAndFromAFight() {
        nodes.add("shared");
        CLUSTER.kubectl("label", "node", "shared", "--field-manager=nfd-master", PRODUCT + "=theirs");
        Daemon labeller = CLUSTER.start("labeller", "--node-name=shared", "--host-root", root, "--compat=nvidia,amd");

        for (int removal = 0; removal < 4; removal++) {
            await().until(() -> nodes.labels("shared").containsKey(VRAM));
            CLUSTER.kubectl("label", "node", "shared", VRAM + "-");
        }

        await().until(() ->
                labeller.log().contains("standing back from the amd labels: something keeps removing them"));
        assertThat(labeller.log())
                .containsOnlyOnce("standing back from the nvidia labels: 'nfd-master' wrote nvidia.com/gpu.product");
        assertThat(nodes.labels("shared"))
                .containsEntry(PRODUCT, "theirs")
                .containsKey(LabelKeys.ARCH)
                .doesNotContainKeys("nvidia.com/gpu.count", VRAM);

        CLUSTER.kubectl("label", "node", "shared", PRODUCT + "-");
        await().until(() -> "NVIDIA-H200".equals(nodes.labels("shared").get(PRODUCT)));
    }

    @Test
    void aFeatureFileTakesThePlaceOfThePatch(@TempDir Path features) throws IOException {
        Node untouched = nodes.add("nfd");
        Path file = features.resolve("gpu-inventory");
        Daemon labeller = CLUSTER.start(
                "labeller", "--node-name=nfd", "--host-root", root, "--compat=amd", "--nfd-feature-file", file);
        labeller.awaitReady();
        await().until(() -> Files.readString(file).contains("gpuinventory.io/cuda.ready=true"));

        assertThat(file)
                .hasContent(Shell.run(Product.command("probe", "--host-root", root, "--compat=amd", "-o", "labels"), "")
                        .succeeded());
        new DiskHost(root).without("/sys/class/kfd");
        await().until(() -> Files.readString(file).contains("gpuinventory.io/rocm.reason=KfdUnavailable"));

        assertThat(Files.readString(file)).contains(VRAM + "=64G");
        assertThat(nodes.get("nfd")).isEqualTo(untouched);
        assertThat(nodes.inventory("nfd").getStatus().gpus()).hasSize(2);
        assertThat(features.toFile().list()).containsExactly("gpu-inventory");
    }
}
