package io.gpuinventory.steer;

import static java.util.stream.Collectors.joining;
import static java.util.stream.Collectors.toMap;
import static org.assertj.core.api.Assertions.assertThat;

import io.gpuinventory.api.inventory.GpuInventory;
import io.gpuinventory.api.inventory.Vendor;
import io.gpuinventory.api.labels.InventoryLabels;
import io.gpuinventory.scan.Images;
import io.gpuinventory.view.Cluster;
import io.gpuinventory.view.ImageUse;
import io.gpuinventory.view.InventoryView;
import io.gpuinventory.view.NodeChoice;
import io.gpuinventory.view.NodeShape;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class NodeExclusionsTest {
    private static final List<String> ARCHS = List.of(
            "sm_70", "sm_75", "sm_80", "sm_86", "sm_87", "sm_90", "sm_100", "sm_120", "sm_130", "gfx90a", "gfx942",
            "gfx1100", "gfx1299");
    private static final List<String> TARGETS = List.of(
            "sm_70", "sm_80", "sm_90", "sm_90a", "sm_100f", "compute_80", "compute_90", "gfx942", "gfx11-generic");
    private static final List<String> CUDAS = List.of("10.2", "11.8", "12.0", "12.4", "12.8", "13.0");

    private boolean oneTerm = true;

    /** A node with the labels that the labeller gives it. */
    private record TestNode(NodeShape shape, Map<String, String> labels) {
        static TestNode of(String driver, String... archs) {
            String gpus = Stream.of(archs)
                    .distinct()
                    .map(arch -> Cluster.gpus(arch, 1, 81559, arch.equals("gfx1036") ? "integrated: true" : ""))
                    .collect(joining(", "));
            GpuInventory inventory = Cluster.parse(
                    "{metadata: {name: a}, status: {nvidia: {cudaVersion: '" + driver + "'}, gpus: [" + gpus + "]}}",
                    GpuInventory.class);
            return new TestNode(InventoryView.of(inventory).shape(), InventoryLabels.of(inventory.getStatus()));
        }

        boolean meets(NodeExclusions exclusions) {
            return new NodeChoice(List.of(), exclusions.terms()).unmet(labels).isEmpty();
        }
    }

    @Test
    void onAnyFleetNoUnableNodeIsLeftAndTheCountIsTheSchedulers() {
        var random = new Random(25);
        for (int round = 0; round < 300; round++) {
            oneTerm = random.nextBoolean();
            TestNode[] fleet = Stream.generate(() -> TestNode.of(
                            pick(random, CUDAS),
                            Stream.generate(() -> pick(random, ARCHS))
                                    .limit(random.nextInt(4) == 0 ? 2 : 1)
                                    .toArray(String[]::new)))
                    .limit(6)
                    .toArray(TestNode[]::new);
            Vendor vendor = pick(random, Arrays.asList(Vendor.NVIDIA, Vendor.NVIDIA, Vendor.AMD, null));
            String targets =
                    Stream.generate(() -> pick(random, TARGETS)).limit(3).collect(joining(" "));
            NodeExclusions exclusions = exclusions(targets, pick(random, CUDAS), vendor, fleet);

            List<TestNode> offering = Stream.of(fleet)
                    .filter(node ->
                            ImageUse.gpusOn(node.shape(), vendor).findAny().isPresent())
                    .toList();
            List<TestNode> eligible =
                    offering.stream().filter(node -> node.meets(exclusions)).toList();
            assertThat(eligible)
                    .as("round %d", round)
                    .allMatch(node -> exclusions.rejection(node.shape()).isEmpty())
                    .hasSize(exclusions.eligibleNodes());
            assertThat(eligible.isEmpty())
                    .as("round %d: a pod that can run is never left without a node", round)
                    .isEqualTo(offering.size() == exclusions.unableNodes());
            assertThat(exclusions.terms().stream().flatMap(List::stream))
                    .as("a node that lacks a label, or loses it, matches")
                    .allMatch(rule -> rule.getOperator().matches("NotIn|DoesNotExist"));
        }
    }

    @ParameterizedTest
    @CsvSource({"13.0,sm_90,true", "12.0,sm_90,true", "11.8,sm_90,false", "13.0,sm_70,false", "13.0,sm_120,false"})
    void aNodeThatJoinsLaterIsJudgedToo(String driver, String arch, boolean eligible) {
        assertThat(TestNode.of(driver, arch).meets(exclusions("sm_80 sm_90", "12.8", Vendor.NVIDIA)))
                .isEqualTo(eligible);
    }

    @Test
    void anIntegratedGpuBesideTheCardRulesNoNodeOut() {
        TestNode ryzenWithGeForce = TestNode.of("13.0", "sm_120", "gfx1036");
        TestNode ryzenWithRadeon = TestNode.of("13.0", "gfx1100", "gfx1036");

        for (Vendor vendor : Arrays.asList(Vendor.NVIDIA, null)) {
            assertThat(ryzenWithGeForce.meets(exclusions("sm_120", "12.8", vendor, ryzenWithGeForce)))
                    .isTrue();
        }
        assertThat(ryzenWithRadeon.meets(exclusions("gfx1100", null, Vendor.AMD, ryzenWithRadeon)))
                .isTrue();
    }

    @Test
    void whereOnlyPtxFitsAnOldDriverCostsTheFewestAbleNodes() {
        TestNode unable = TestNode.of("12.4", "sm_120");
        TestNode hopper = TestNode.of("12.4", "sm_90");
        TestNode blackwell = TestNode.of("12.8", "sm_120");

        NodeExclusions manyHoppers =
                exclusions("sm_90 compute_90", "12.8", Vendor.NVIDIA, unable, hopper, hopper, blackwell);
        NodeExclusions manyBlackwells =
                exclusions("sm_90 compute_90", "12.8", Vendor.NVIDIA, unable, hopper, blackwell, blackwell);

        assertThat(Stream.of(unable, hopper, blackwell).map(node -> node.meets(manyHoppers)))
                .containsExactly(false, true, false);
        assertThat(Stream.of(unable, hopper, blackwell).map(node -> node.meets(manyBlackwells)))
                .containsExactly(false, false, true);
        oneTerm = false;
        NodeExclusions withAlternatives =
                exclusions("sm_90 compute_90", "12.8", Vendor.NVIDIA, unable, hopper, blackwell);
        assertThat(Stream.of(unable, hopper, blackwell).map(node -> node.meets(withAlternatives)))
                .containsExactly(false, true, true);
    }

    private NodeExclusions exclusions(String targets, String cuda, Vendor vendor, TestNode... fleet) {
        return new NodeExclusions(
                List.of(new NodeExclusions.ImageDemand(
                        "app", KnownImage.of(Images.answer(targets, cuda)).orElseThrow(), vendor)),
                Stream.of(fleet).collect(toMap(TestNode::shape, node -> 1, Integer::sum)),
                oneTerm);
    }

    private static <T> T pick(Random random, List<T> values) {
        return values.get(random.nextInt(values.size()));
    }
}
