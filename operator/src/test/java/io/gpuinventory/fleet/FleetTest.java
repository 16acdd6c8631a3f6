package io.gpuinventory.fleet;

import static org.assertj.core.api.Assertions.assertThat;

import io.gpuinventory.api.fleet.FleetStatus;
import io.gpuinventory.view.Cluster;
import io.gpuinventory.view.GpuNode;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;

class FleetTest {
    @Test
    void theFleetSumsUpProblemsDriversAndBuildTargets() {
        String broken =
                "gpus: [{id: x, vendor: amd, arch: gfx1036, usable: 'False'}], findings: [{reason: RocmRuntimeMissing, severity: Error, gpuIds: [x], remedy: 'annotate node a now'}]";
        FleetStatus fleet = Fleet.status(
                List.of(
                        Cluster.join(Cluster.node("cpu"), "host: {}"),
                        Cluster.join(
                                Cluster.node("new"),
                                "nvidia: {driverVersion: '590', cudaVersion: '13.1'}, gpus: ["
                                        + Cluster.gpus("sm_120", 2, 1, "") + "]"),
                        Cluster.join(
                                Cluster.node("old"),
                                "nvidia: {driverVersion: '580', cudaVersion: '13.0'}, gpus: ["
                                        + Cluster.gpus("sm_70", 1, 1, "") + "]"),
                        Cluster.join(
                                Cluster.node("amd"),
                                "gpus: [" + Cluster.gpus("gfx1100", 1, 1, "") + "," + Cluster.gpus("gfx942", 1, 1, "")
                                        + "]"),
                        Cluster.join(
                                Cluster.node("attic")
                                        .editMetadata()
                                        .addToLabels("kubernetes.io/hostname", "loft")
                                        .endMetadata(),
                                broken)),
                Cluster.STAMP);

        assertThat(fleet)
                .extracting(FleetStatus::nodeCount, FleetStatus::gpuCount, FleetStatus::usableGpuCount)
                .containsExactly(4, 6, 5);
        assertThat(fleet.problems())
                .containsExactly(
                        new FleetStatus.Problem("RocmRuntimeMissing", 1, List.of("attic"), "annotate node <node> now"));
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

        assertThat(Fleet.status(List.of(node), Cluster.STAMP))
                .extracting(FleetStatus::gpuCount, FleetStatus::usableGpuCount, FleetStatus::unusableNodes)
                .containsExactly(2, 1, Map.of());
        assertThat(Cluster.inventory("")).isNull();
    }

    @Test
    void whereNodesRemediesDifferTheGeneralOneSaysWhereToFindEach() {
        FleetStatus fleet = Fleet.status(
                Stream.of("gfx1036", "gfx90c")
                        .map(arch -> Cluster.join(
                                Cluster.node(arch),
                                "gpus: [{id: x, vendor: amd, usable: 'False'}], findings: [{reason: RocmRuntimeMissing, severity: Error, gpuIds: [x], remedy: allow "
                                        + arch + "}]"))
                        .toList(),
                Cluster.STAMP);

        assertThat(fleet.remedies().get("RocmRuntimeMissing"))
                .isEqualTo(fleet.problems().get(0).remedy())
                .contains("allow-arch=<arch>")
                .endsWith("(For one node: kubectl get gpuinventory <node> -o yaml)");
    }
}
