package io.gpuinventory.e2e;

import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;
import static org.junit.jupiter.api.Assertions.assertDoesNotThrow;

import io.fabric8.kubernetes.api.model.Pod;
import io.gpuinventory.api.labels.LabelKeys;
import io.gpuinventory.plan.Sketch;
import io.gpuinventory.testing.DiskHost;
import io.gpuinventory.testing.Probed;
import io.gpuinventory.testing.RdmaHost;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.function.BiConsumer;
import java.util.stream.Stream;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.junit.jupiter.api.io.TempDir;

/** Ports that go down and come back, with the real labeller, operator and scheduler. */
class RdmaIT {
    @RegisterExtension
    static final ControlPlane CLUSTER = ControlPlane.SHARED;

    private static final String GPU = "nvidia.com/gpu";
    private static final Path EXAMPLE = Path.of("../deploy/examples/multi-node-training.yaml");

    private final Nodes nodes = new Nodes(CLUSTER);

    @AfterEach
    void clean() {
        CLUSTER.afterEach(null);
        nodes.removeAll();
    }

    @Test
    void aPortThatGoesDownTakesTheNodeOutOfAProfileUntilItIsBack(@TempDir Path root) {
        var rdma = new RdmaHost(new DiskHost(root).with(Probed.sketch("mi300x", 8))).infiniband(8);
        CLUSTER.client.resource(Nodes.node("a", Map.of("amd.com/gpu", 8))).create();
        Daemon labeller = CLUSTER.start("labeller", "--node-name=a", "--host-root", root, "--probe-interval=1s");
        CLUSTER.start("operator");
        nodes.profile("eight", "{rdma: {kinds: [InfiniBand], minPorts: 8, minGbps: 400}}");
        await().until(() -> nodes.selected("eight").equals(List.of("a")) && nodes.usableGpusInPools() == 8);
        String pools = CLUSTER.kubectl("get", "gpupools", "-o", "jsonpath={.items[*].metadata.uid}");

        rdma.down("mlx5_3");
        await().until(() -> nodes.selected("eight").isEmpty());
        await().untilAsserted(() -> assertThat(CLUSTER.ask("status a"))
                .contains("8 of 8 GPUs usable", "RdmaPortDegraded")
                .containsPattern("0000:43:00.0/1 +mlx5_3 +infiniband +Down"));
        assertThat(assertDoesNotThrow(() -> labeller.get("/metrics").body()))
                .containsPattern("rdma_port_active[{]device=\"mlx5_3\",fabric=\"true\".*[}] 0");

        // By now the scheduler has seen the label go too.
        Pod pod = CLUSTER.client
                .resource(Nodes.pod("train", "amd.com/gpu", 8)
                        .editSpec()
                        .addToNodeSelector(LabelKeys.PROFILE_PREFIX + "eight", "true")
                        .endSpec()
                        .build())
                .create();
        await().until(() -> CLUSTER.kubectl("get", "pod", "train", "-o", "yaml").contains("Unschedulable"));

        assertThat(CLUSTER.ask("explain pod train"))
                .contains("NotEnoughRdma", "7 of 8 infiniband ports active at 400 Gb/s");

        rdma.up("mlx5_3", 400);
        await().until(() ->
                "a".equals(CLUSTER.client.resource(pod).get().getSpec().getNodeName()));
        nodes.awaitLabel("a", "healthy", "true");
        assertThat(CLUSTER.kubectl("get", "gpupools", "-o", "jsonpath={.items[*].metadata.uid}"))
                .isEqualTo(pools);
    }

    @Test
    void theExampleAvoidsANodeWithFewPortsAndTheFleetNamesTheOddOnes() {
        BiConsumer<String, Sketch> add = (name, machine) -> nodes.add(
                name,
                machine.file("/proc/cpuinfo", "processor : 0\n").file("/proc/meminfo", "MemTotal: 2113000000 kB\n"),
                Map.of(GPU, name.equals("seven") ? 7 : 8));
        Stream.of("a", "b").forEach(name -> add.accept(name, RdmaHost.infiniband(Probed.sketch("h100", 8), 8)));
        add.accept("seven", RdmaHost.infiniband(Probed.sketch("h100", 7), 8));
        add.accept("unplugged", RdmaHost.infiniband(Probed.sketch("h100", 8), 6));
        CLUSTER.start("operator");

        assertThat(CLUSTER.ask("explain --check -f " + EXAMPLE)).contains("2 of 2 pods fit", "NotEnoughRdma");
        CLUSTER.kubectl("apply", "--dry-run=server", "-f", EXAMPLE);
        await().untilAsserted(() -> assertThat(CLUSTER.ask("status"))
                .contains("OddOneOut  on 2 nodes: seven, unplugged", "It has 7 GPUs, and 3 of its 3 peers have 8."));
        assertThat(CLUSTER.ask("status unplugged"))
                .contains("It has 6 active fabric ports, and 3 of its 3 peers have 8.");
        assertThat(nodes.labels("seven")).containsEntry(LabelKeys.HEALTHY, "true");
        assertThat(CLUSTER.tryKubectl(Nodes.profileYaml("typo", "{rdma: {kinds: [ib]}}"), "apply", "-f", "-")
                        .err())
                .contains("write infiniband, roce, efa or other");
    }
}
