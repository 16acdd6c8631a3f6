package io.gpuinventory.fleet;

import static java.util.stream.Collectors.joining;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.tuple;

import io.gpuinventory.api.fleet.FleetStatus;
import io.gpuinventory.ledger.TestLedger;
import io.gpuinventory.view.Cluster;
import io.gpuinventory.view.GpuNode;
import io.gpuinventory.view.InventoryView;
import io.gpuinventory.view.NodeView;
import java.util.List;
import java.util.Map;
import java.util.stream.IntStream;
import java.util.stream.LongStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

class FleetTest {
    @Test
    void theFleetSumsUpProblemsDriversAndBuildTargets() {
        String broken =
                "gpus: [{id: x, vendor: amd, arch: gfx1036, usable: 'False'}], findings: [{reason: RocmRuntimeMissing, severity: Error, gpuIds: [x], remedy: 'annotate node a now'}]";
        FleetStatus fleet = fleet(List.of(
                Cluster.join(Cluster.node("cpu"), "host: {}"),
                Cluster.join(
                        Cluster.node("new"),
                        "nvidia: {driverVersion: '590', cudaVersion: '13.1'}, gpus: ["
                                + Cluster.gpus("sm_120", 2, 1, "") + "]"),
                Cluster.join(
                        Cluster.node("old"),
                        "nvidia: {driverVersion: '580', cudaVersion: '13.0'}, gpus: [" + Cluster.gpus("sm_70", 1, 1, "")
                                + "]"),
                Cluster.join(
                        Cluster.node("amd"),
                        "gpus: [" + Cluster.gpus("gfx1100", 1, 1, "") + "," + Cluster.gpus("gfx942", 1, 1, "") + "]"),
                Cluster.join(
                        Cluster.node("attic")
                                .editMetadata()
                                .addToLabels("kubernetes.io/hostname", "loft")
                                .endMetadata(),
                        broken)));

        assertThat(fleet)
                .extracting(FleetStatus::nodeCount, FleetStatus::gpuCount, FleetStatus::usableGpuCount)
                .containsExactly(4, 6, 5);
        assertThat(fleet.problems())
                .containsExactly(
                        new FleetStatus.Problem("RocmRuntimeMissing", 1, List.of("attic"), "annotate node attic now"));
        assertThat(fleet.drivers()).map(FleetStatus.Driver::version).containsExactly("580", "590");
        assertThat(fleet.buildTargets()).isEqualTo(new FleetStatus.BuildTargets("7.0;12.0", "gfx942;gfx1100", "12.9"));
        assertThat(fleet.unusableNodes()).isEqualTo(Map.of("amd", Map.of("attic", "RocmRuntimeMissing")));
        assertThat(fleet.unusableHostnames()).isEqualTo(Map.of("loft", "attic"));
    }

    @Test
    void aNewerLabellersFieldsAndValuesHarmNothing() {
        GpuNode node = Cluster.join(
                Cluster.node("future"),
                "quantum: {}, gpus: [{id: x, vendor: intel, arch: xe9, usable: 'True', colour: blue}, {id: y, vendor: amd, arch: '?', usable: Soon}],"
                        + " findings: [{reason: Haunted, severity: Spooky, gpuIds: [y]}]");

        assertThat(fleet(List.of(node)))
                .extracting(FleetStatus::gpuCount, FleetStatus::usableGpuCount, FleetStatus::unusableNodes)
                .containsExactly(2, 1, Map.of());
        assertThat(Cluster.inventory("")).isNull();
    }

    @Test
    void whereNodesRemediesDifferTheGeneralOneSaysWhereToFindEach() {
        FleetStatus fleet = fleet(Stream.of("gfx1036", "gfx90c")
                .map(arch -> Cluster.join(
                        Cluster.node(arch),
                        "gpus: [{id: x, vendor: amd, usable: 'False'}], findings: [{reason: RocmRuntimeMissing, severity: Error, gpuIds: [x], remedy: allow "
                                + arch + "}]"))
                .toList());

        assertThat(fleet.remedies().get("RocmRuntimeMissing"))
                .isEqualTo(fleet.problems().get(0).remedy())
                .contains("allow-arch=<arch>")
                .endsWith("(For one node: kubectl get gpuinventory <node> -o yaml)");
    }

    @ParameterizedTest
    @CsvSource({
        "sm_90,12.2,sm_120,13.0,12.8,",
        "sm_90,12.9,sm_120,13.0,12.9,",
        "sm_80,11.8,sm_120,13.0,,only up to 11.8",
        "sm_37,11.4,sm_120,13.0,,builds for sm_37 is 11.8",
        "sm_70,13.0,sm_110,13.0,,sm_110 needs CUDA 13.0"
    })
    void theCudaToBuildWithCompilesEveryTargetAndRunsOnEveryNode(
            String arch, String driver, String otherArch, String otherDriver, String cuda, String conflict) {
        FleetStatus.BuildTargets targets = fleet(Stream.of(List.of(arch, driver), List.of(otherArch, otherDriver))
                        .map(node -> Cluster.join(
                                Cluster.node(node.get(0)),
                                "nvidia: {cudaVersion: '" + node.get(1) + "'}, gpus: ["
                                        + Cluster.gpus(node.get(0), 1, 1, "") + "]"))
                        .toList())
                .buildTargets();

        assertThat(targets.cudaVersion()).isEqualTo(cuda);
        assertThat(String.valueOf(targets.conflict())).contains(String.valueOf(conflict));
    }

    @Test
    void aNodeThatOffersGpusWithoutACurrentInventoryIsNotReporting() {
        String one = "host: {bootId: first}, gpus: [" + Cluster.gpus("sm_90", 1, 1, "") + "]";
        FleetStatus fleet = fleet(List.of(
                new GpuNode(
                        NodeView.of(Cluster.node("absent", "nvidia.com/gpu", 1).build()), null, List.of()),
                new GpuNode(NodeView.of(Cluster.node("cpu").build()), null, List.of()),
                Cluster.join(Cluster.node("crashing", "nvidia.com/gpu", 1), one, Cluster.labeller("crashing", false)),
                Cluster.join(Cluster.node("fine", "nvidia.com/gpu", 1), one, Cluster.labeller("fine", true)),
                Cluster.join(
                        Cluster.node("rebooted", "nvidia.com/gpu", 1)
                                .editStatus()
                                .withNewNodeInfo()
                                .withBootID("second")
                                .endNodeInfo()
                                .endStatus(),
                        one)));

        assertThat(fleet.problems())
                .extracting(FleetStatus.Problem::reason, FleetStatus.Problem::examples)
                .containsExactly(tuple("NotReporting", List.of("absent", "crashing", "rebooted")));
    }

    @Test
    void reasonsThatNodesMakeUpPushNoRealProblemOut() {
        Stream<GpuNode> inventive = IntStream.range(0, 30)
                .mapToObj(node -> Cluster.join(
                        Cluster.node("odd" + node),
                        IntStream.range(0, 60)
                                .mapToObj(i -> "{severity: Error, reason: A" + node / 2 + "x" + i + "}")
                                .collect(joining(",", "host: {}, findings: [", "]"))));
        GpuNode lost = Cluster.join(Cluster.node("real"), "gpus: [" + Cluster.sick("sm_90", "GpuLost") + "]");

        assertThat(fleet(Stream.concat(inventive, Stream.of(lost)).toList()).problems())
                .hasSizeLessThanOrEqualTo(50)
                .map(FleetStatus.Problem::reason)
                .contains("GpuLost");
    }

    @ParameterizedTest
    @ValueSource(ints = {0, 60_000})
    void anOddReasonAndAHugeMessageAreBounded(int length) {
        var books = new TestLedger(Cluster.join(
                Cluster.node("a"),
                "gpus: [{id: x, vendor: amd, usable: 'False'}], findings: [{severity: Error, gpuIds: [x], reason: '"
                        + "R".repeat(length) + "', remedy: 'add supplementalGroups: [44, 0]', message: \"\\e[2J"
                        + "m".repeat(1 << 20) + "\"}]"));

        assertThat(books.fleet().problems())
                .containsExactly(new FleetStatus.Problem("InventoryInvalid", 1, List.of("a"), null));
        assertThat(books.marks("a").conditions().get("GpuUsable").message())
                .hasSize(400)
                .doesNotContain("\u001b");
    }

    @ParameterizedTest
    @CsvSource({"0,1", "-1,1", "1000,150000"})
    void oddGroupsReachNoHint(long first, int count) {
        String gpus = "]}, gpus: [" + Cluster.gpus("gfx942", 1, 1, "") + "]";
        var books = new TestLedger(
                Cluster.join(Cluster.node("fine"), "amd: {renderGids: [109" + gpus),
                Cluster.join(
                        Cluster.node("odd"),
                        "amd: {renderGids: ["
                                + LongStream.range(first, first + count)
                                        .mapToObj(Long::toString)
                                        .collect(joining(",")) + gpus));

        assertThat(books.fleet().renderGids()).containsExactly(109L);
        assertThat(books.onlyPool().hints().get(0).podSpec().securityContext().supplementalGroups())
                .containsExactly(109L);
    }

    @Test
    void aFleetThatWouldNotFitSaysWhatItLeftOut() {
        InventoryView sick = Cluster.inventory("gpus: [" + Cluster.sick("gfx942", "KfdDeviceMissing") + "]");
        FleetStatus fleet = fleet(IntStream.range(0, 4000)
                .mapToObj(i -> new GpuNode(
                        NodeView.of(Cluster.node("n".repeat(240) + i).build()), sick, List.of()))
                .toList());

        assertThat(fleet.unusableNodesOmitted())
                .isPositive()
                .isEqualTo(4000 - fleet.unusableNodes().get("amd").size());
        assertThat(fleet.conditions().get(0).message()).contains("leaves out " + fleet.unusableNodesOmitted());
    }

    private static FleetStatus fleet(List<GpuNode> nodes) {
        return new TestLedger(nodes.toArray(GpuNode[]::new)).fleet();
    }
}
