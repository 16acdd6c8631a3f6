package io.gpuinventory.pool;

import static org.assertj.core.api.Assertions.assertThat;

import io.fabric8.kubernetes.api.model.NodeBuilder;
import io.fabric8.kubernetes.api.model.Taint;
import io.gpuinventory.api.fleet.Hint;
import io.gpuinventory.api.fleet.PodHint;
import io.gpuinventory.api.fleet.PoolSpec;
import io.gpuinventory.api.fleet.PoolStatus;
import io.gpuinventory.hint.Hints;
import io.gpuinventory.view.Cluster;
import io.gpuinventory.view.GpuNode;
import io.gpuinventory.view.PodView;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;

class PoolsTest {
    private static final String GPU = "nvidia.com/gpu";
    private static final String EIGHT = "host: {bootId: now}, gpus: [" + Cluster.gpus("sm_90", 8, 81559, "") + "]";

    @Test
    void onlyAvailableNodesHaveFreeDevices() {
        PoolStatus status = status(
                Cluster.join(Cluster.node("busy", GPU, 8), EIGHT, new PodView("busy", Map.of(GPU, 3L), null)),
                Cluster.join(
                        Cluster.node("rolling", GPU, 8),
                        EIGHT,
                        new PodView("rolling", Map.of(), false),
                        new PodView("rolling", Map.of(), true)),
                Cluster.join(
                        Cluster.node("cordoned", GPU, 8)
                                .editSpec()
                                .withUnschedulable()
                                .endSpec(),
                        EIGHT),
                Cluster.join(
                        Cluster.node("down", GPU, 8)
                                .editStatus()
                                .withConditions()
                                .endStatus(),
                        EIGHT),
                Cluster.join(
                        Cluster.node("rebooted", GPU, 8)
                                .editStatus()
                                .withNewNodeInfo()
                                .withBootID("later")
                                .endNodeInfo()
                                .endStatus(),
                        EIGHT),
                Cluster.join(Cluster.node("unwatched", GPU, 8), EIGHT, new PodView("unwatched", Map.of(), false)));

        assertThat(status)
                .extracting(
                        PoolStatus::nodeCount,
                        PoolStatus::availableNodeCount,
                        PoolStatus::gpuCount,
                        PoolStatus::freeDevices,
                        PoolStatus::largestFreeOnOneNode)
                .containsExactly(6, 2, 48, 13L, 8L);
    }

    @Test
    void whereNothingIsAdvertisedThereIsOneHintAndNoFreeCount() {
        PoolStatus status = status(Cluster.join(Cluster.node("dra"), EIGHT));

        assertThat(status.freeDevices()).isNull();
        assertThat(status.hints())
                .singleElement()
                .extracting(Hint::resourceName)
                .isNull();
    }

    @Test
    void onlyGpuTaintsAreTolerated() {
        NodeBuilder node = Cluster.node("a", GPU, 8)
                .editSpec()
                .withTaints(Stream.of(
                                "nvidia.com/gpu=present",
                                "sku=gpu",
                                "team=ml",
                                "gpuinventory.io/unusable=x",
                                "nvidia.com/gpu-driver-upgrade=x")
                        .map(taint -> new Taint("NoSchedule", taint.split("=")[0], null, taint.split("=")[1]))
                        .toList())
                .endSpec();

        assertThat(status(Cluster.join(node, EIGHT)).hints().get(0).podSpec().tolerations())
                .map(PodHint.Toleration::key)
                .containsExactly("nvidia.com/gpu", "sku");
    }

    @Test
    void anAmdHintCarriesTheGroupAndTheOverride() {
        Hint hint = status(Cluster.join(
                        Cluster.node("a", "amd.com/gpu", 1),
                        "amd: {renderGids: [106]}, gpus: [" + Cluster.gpus("gfx1032", 1, 8192, "") + "]"))
                .hints()
                .get(0);

        assertThat(hint.podSpec().securityContext().supplementalGroups()).containsExactly(106L);
        assertThat(hint.podSpec().runtimeClassName()).isNull();
        assertThat(hint.env()).containsExactly(new Hint.Variable("HSA_OVERRIDE_GFX_VERSION", "10.3.0"));
    }

    @Test
    void namesAreReadableAndNeverChange() {
        assertThat(Pools.name(new PoolSpec("nvidia", "NVIDIA-H100-80GB-HBM3", "sm_90", "80gb", "none", false)))
                .isEqualTo("nvidia-h100-80gb-hbm3-sm90-80gb-ed65");
    }

    private static PoolStatus status(GpuNode... nodes) {
        return Pools.status(nodes[0].inventory().pool(), List.of(nodes), new Hints(true), Cluster.STAMP);
    }
}
