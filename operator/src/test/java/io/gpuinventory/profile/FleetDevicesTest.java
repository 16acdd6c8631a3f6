package io.gpuinventory.profile;

import static org.assertj.core.api.Assertions.assertThat;

import io.gpuinventory.supply.DraSupply;
import io.gpuinventory.view.Cluster;
import io.gpuinventory.view.GpuNode;
import io.gpuinventory.view.NodeDra;
import io.gpuinventory.view.NodeView;
import java.util.HashSet;
import java.util.List;
import org.junit.jupiter.api.Test;

class FleetDevicesTest {
    @Test
    void aNodeThatCouldNotBeProbedDoesNotLowerTheMemoryOfDevicesThatPublishNone() {
        var fleet = new HashSet<>(sightings("gpus: [" + Cluster.gpus("sm_90", 1, 1024, "") + "]"));
        fleet.addAll(sightings("host: {}, findings: [{reason: ProbeFailed, severity: Warning}]"));

        assertThat(FleetDevices.of(fleet).unstatedMemory().values()).containsExactly(1024L << 20);
    }

    private static List<FleetDevices.Sighting> sightings(String status) {
        var dra = new NodeDra(List.of(List.of(Cluster.slice("a", 1, 1, "0000:01:00.0"))), List.of(), List.of(), false);
        var node = new GpuNode(NodeView.of(Cluster.node("a").build()), Cluster.inventory(status), List.of(), dra);
        return FleetDevices.sightings(node.inventory(), new DraSupply(node));
    }
}
