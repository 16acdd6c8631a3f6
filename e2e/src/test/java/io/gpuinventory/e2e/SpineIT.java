package io.gpuinventory.e2e;

import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import io.gpuinventory.api.fleet.FleetStatus;
import io.gpuinventory.testing.DiskHost;
import io.gpuinventory.testing.Probed;
import io.gpuinventory.testing.Shell;
import io.gpuinventory.testing.StandInDriver;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.MethodOrderer;
import org.junit.jupiter.api.Order;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.TestMethodOrder;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.junit.jupiter.api.io.TempDir;

/** From hardware to labels, inventories and the fleet, starting with a bare cluster. */
@TestMethodOrder(MethodOrderer.OrderAnnotation.class)
class SpineIT {
    @RegisterExtension
    static final ControlPlane CLUSTER = new ControlPlane();

    private final Nodes nodes = new Nodes(CLUSTER);

    @Test
    @Order(1)
    void aMissingNodeOrCrdIsOneLine() {
        failsWith("no Node named ghost", "labeller", "--node-name", "ghost");
        nodes.add("cpu");
        failsWith("no GpuInventory CRD", "labeller", "--node-name", "cpu");
        failsWith("no GpuInventory CRD", "operator");
        failsWith("no context named other", "operator", "--context", "other");

        assertThat(CLUSTER.client.nodes().list().getItems())
                .singleElement()
                .satisfies(node -> assertThat(node.getMetadata().getLabels()).hasSize(2));
    }

    @Test
    @Order(1)
    void aPortOutOfRangeIsAUsageError() {
        assertThat(CLUSTER.run("operator", "--http-port=65536"))
                .isEqualTo(
                        new Shell.Result(
                                2,
                                "",
                                "gpu-inventory: --http-port must be from 0 to 65535, not 65536. See gpu-inventory operator --help\n"));
    }

    @Test
    @Order(2)
    void kubectlShowsTheColumns(@TempDir Path root, @TempDir Path empty) {
        CLUSTER.installCrds();
        new StandInDriver(new DiskHost(root))
                .h200(1)
                .set("name.0", "NVIDIA GeForce RTX 5090")
                .set("attribute.0.75", 12)
                .set("total.0", 32607L << 20);
        CLUSTER.client.resource(Nodes.node("rtx", Map.of("nvidia.com/gpu", 1))).create();
        CLUSTER.run("labeller", "--once", "--node-name", "rtx", "--host-root", root)
                .succeeded();
        CLUSTER.run("labeller", "--once", "--node-name", "cpu", "--host-root", empty)
                .succeeded();
        nodes.add("mi300x", Probed.sketch("mi300x", 8), Map.of("amd.com/gpu", 8));
        nodes.add("ryzen", Probed.sketch("raphael", 1), Map.of("amd.com/gpu", 1));

        assertThat(CLUSTER.kubectl("get", "gpuinv").lines())
                .map(line -> line.replaceAll(" +", " ").replaceFirst(" [0-9]+s$", ""))
                .containsExactly(
                        "NAME STATE VENDOR PRODUCT ARCH GPUS MEMORY ROCM REASON AGE",
                        "cpu NoGpu 0/0",
                        "mi300x Ready amd AMD Instinct MI300X gfx942 8/8 192Gi ready",
                        "rtx Ready nvidia NVIDIA GeForce RTX 5090 sm_120 1/1 32Gi",
                        "ryzen Unusable amd AMD Radeon Graphics gfx1036 0/1 512Mi not-ready RocmRuntimeMissing");
        CLUSTER.kubectl("wait", "--for=condition=Ready", "gpuinventory/rtx");
    }

    @Test
    @Order(3)
    void theSchedulerPlacesAPodByArch() {
        assertThat(nodes.schedule(Nodes.pod("blackwell", null, 0)
                        .editSpec()
                        .addToNodeSelector("gpuinventory.io/arch", "sm_120")
                        .endSpec()
                        .build()))
                .isEqualTo("rtx");
    }

    @Test
    @Order(4)
    void theFleetCountsFollowTheNodes() {
        CLUSTER.start("operator");
        assertThat(nodes.fleet())
                .extracting(FleetStatus::nodeCount, FleetStatus::gpuCount, FleetStatus::usableGpuCount)
                .containsExactly(3, 10, 9);
        await().untilAsserted(() -> assertThat(nodes.pools())
                .map(pool -> pool.getStatus().gpuCount())
                .containsExactly(8, 1, 1));

        CLUSTER.kubectl("delete", "node", "mi300x");

        await().until(() -> nodes.inventory("mi300x") == null);
        await().until(() -> nodes.fleet().gpuCount() == 2 && nodes.pools().size() == 2);
    }

    private static void failsWith(String message, Object... arguments) {
        Shell.Result result = CLUSTER.run(List.of(arguments), "--http-port=0");

        assertThat(result.err()).hasLineCount(1).contains(message);
        assertThat(result.exit()).isOne();
    }
}
