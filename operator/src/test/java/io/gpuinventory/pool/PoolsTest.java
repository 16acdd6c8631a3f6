package io.gpuinventory.pool;

import static org.assertj.core.api.Assertions.assertThat;

import io.fabric8.kubernetes.api.model.NodeBuilder;
import io.fabric8.kubernetes.api.model.Pod;
import io.fabric8.kubernetes.api.model.Quantity;
import io.fabric8.kubernetes.api.model.Taint;
import io.gpuinventory.api.fleet.Hint;
import io.gpuinventory.api.fleet.PodHint;
import io.gpuinventory.api.fleet.PoolSpec;
import io.gpuinventory.api.fleet.PoolStatus;
import io.gpuinventory.api.labels.LabelKeys;
import io.gpuinventory.hint.Hints;
import io.gpuinventory.ledger.TestLedger;
import io.gpuinventory.marks.MarkPolicy;
import io.gpuinventory.view.Cluster;
import io.gpuinventory.view.GpuNode;
import io.gpuinventory.view.PodView;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

class PoolsTest {
    private static final String GPU = "nvidia.com/gpu";
    private static final String EIGHT = "host: {bootId: now}, gpus: [" + Cluster.gpus("sm_90", 8, 81559, "") + "]";

    @Test
    void onlyAvailableNodesHaveFreeDevices() {
        PoolStatus status = status(
                Cluster.join(Cluster.node("busy", GPU, 8), EIGHT, Cluster.pod("busy", GPU, 3)),
                Cluster.join(
                        Cluster.node("rolling", GPU, 8),
                        EIGHT,
                        Cluster.labeller("rolling", false),
                        Cluster.labeller("rolling", true)),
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
                Cluster.join(Cluster.node("unwatched", GPU, 8), EIGHT, Cluster.labeller("unwatched", false)));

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
        assertThat(PoolNames.usual(new PoolSpec("nvidia", "NVIDIA-H100-80GB-HBM3", "sm_90", "80gb", "none", false)))
                .isEqualTo("nvidia-h100-80gb-hbm3-sm90-80gb-ed65");
    }

    private static PoolStatus status(GpuNode... nodes) {
        var books = new TestLedger(nodes);
        books.ledger.hints(new Hints(true, false));
        return books.onlyPool();
    }

    @Test
    void poolsWhoseNamesCollideBothExistAndNeitherIsRenamed() {
        var byName = new HashMap<String, PoolSpec>();
        PoolSpec second = null;
        PoolSpec first = null;
        for (int separators = 0; first == null; separators++) {
            // These all read alike in a name.
            String product = "A"
                    + Integer.toString(separators, 3)
                            .replace('0', '-')
                            .replace('1', '.')
                            .replace('2', '_') + "B";
            second = new PoolSpec("nvidia", product, "sm_90", "80gb", "none", false);
            first = byName.put(PoolNames.usual(second), second);
        }
        String usual = PoolNames.usual(first);

        for (PoolSpec stored : List.of(first, second)) {
            Map<String, PoolSpec> both = PoolNames.assign(Set.of(first, second), List.of(Map.of(usual, stored)));
            assertThat(both).hasSize(2).containsEntry(usual, stored);
            PoolSpec other = stored.equals(first) ? second : first;
            assertThat(PoolNames.assign(Set.of(other), List.of(both)))
                    .hasSize(1)
                    .doesNotContainKey(usual);
        }
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
# each GPU                                      | resource               | capacity | allocatable | held | free | tainted
                                                | nvidia.com/gpu         | 8        | 8           | 2    | 5    | true
                                                | nvidia.com/gpu         | 8        | 7           | 2    | 5    | false
                                                | nvidia.com/gpu         | 7        | 7           | 0    | 7    | false
                                                | nvidia.com/gpu         | 8        | 8           | 8    | 0    | true
                                                | nvidia.com/gpu.shared  | 32       | 32          | 2    | 26   | true
                                                | nvidia.com/gpu.shared  | 32       | 28          | 2    | 26   | false
partitions: [{profile: 1g.10gb, count: 7}]      | nvidia.com/mig-1g.10gb | 56       | 56          | 9    | 40   | true
partitions: [{profile: 1g.10gb, count: 7}]      | nvidia.com/gpu         | 56       | 49          | 9    | 40   | false
""")
    void aDeviceIsFreeOnlyIfItIsOfferedNotHeldAndUsable(
            String more, String resource, int capacity, int allocatable, long held, long free, boolean tainted) {
        String gpus = Cluster.gpus("sm_90", 8, 81559, more == null ? "" : more).replaceFirst("'True'", "'False'");
        NodeBuilder node = Cluster.node("a", resource, allocatable)
                .editStatus()
                .addToCapacity(resource, new Quantity("" + capacity))
                .endStatus();

        var books = new TestLedger(
                new MarkPolicy(false, null, true),
                Cluster.join(node, "gpus: [" + gpus + "]", Cluster.pod("a", resource, held)));

        assertThat(books.onlyPool().freeDevices()).isEqualTo(free);
        assertThat(books.marks("a").taints())
                .map(Taint::getKey)
                .isEqualTo(tainted ? List.of(LabelKeys.DEGRADED_TAINT) : List.of());
    }

    @ParameterizedTest
    @ValueSource(strings = {"10E", "9223372036854775807", "1e999999999"})
    void aPodThatAsksForTheWorldLeavesNothingFreeAndOverflowsNothing(String amount) {
        String container = "{resources: {limits: {nvidia.com/gpu: '" + amount + "'}}}";
        PodView pod = PodView.of(Cluster.parse(
                "{metadata: {}, spec: {nodeName: a, containers: [" + container + "," + container + "]}}", Pod.class));

        assertThat(status(Cluster.join(Cluster.node("a", GPU, 8), EIGHT, pod, pod))
                        .freeDevices())
                .isZero();
    }
}
