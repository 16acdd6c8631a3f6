package io.gpuinventory.fleet;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.entry;

import io.fabric8.kubernetes.api.model.NodeBuilder;
import io.gpuinventory.api.fleet.FleetStatus;
import io.gpuinventory.ledger.TestLedger;
import io.gpuinventory.view.Cluster;
import java.util.Map;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class OddOneOutTest {
    private final TestLedger ledger = new TestLedger();

    @ParameterizedTest
    @CsvSource({"3,1,1", "2,1,0", "3,2,2", "5,3,0", "6,3,3", "4,4,0"})
    void aNodeIsOddWhereThreeQuartersOfAtLeastThreePeersHaveMore(int whole, int lacking, int odd) {
        IntStream.range(0, whole).forEach(index -> add("whole-" + index, 8, 8, 400, 2015, null));
        IntStream.range(0, lacking).forEach(index -> add("odd-" + index, 7, 8, 400, 2016, null));

        assertThat(details()).hasSize(odd);
    }

    @Test
    void itSaysWhatDiffersAndEndsByItself() {
        IntStream.range(0, 11).forEach(index -> add("whole-" + index, 8, 8, 400, 2015, null));
        add("a", 7, 8, 400, 2015, null);
        add("b", 8, 1, 200, 2015, null);
        add("c", 8, 0, 0, 2015, null);

        assertThat(details())
                .containsOnly(
                        entry("a", "It has 7 GPUs, and 13 of its 13 peers have 8."),
                        entry(
                                "b",
                                "It has 1 active fabric port, and 12 of its 13 peers have 8. It has ports of 200 Gb/s, and 12 of its 13 peers have 400."),
                        entry("c", "It has 0 active fabric ports, and 13 of its 13 peers have 1 or more."));
        assertThat(ledger.marks("a").taints()).isEmpty();
        Stream.of("a", "b", "c").forEach(name -> add(name, 8, 8, 400, 2015, null));
        assertThat(details()).isEmpty();
    }

    @ParameterizedTest
    @CsvSource({"big,small,2015,0", "big,big,500,1", "k3s,k3s,500,0", ",,500,0", ",,1990,1"})
    void peersHaveOneInstanceTypeOrElseTheSameCoresAndMemory(String theirType, String ownType, long ownGib, int odd) {
        IntStream.range(0, 4).forEach(index -> add("whole-" + index, 8, 8, 400, 2015, theirType));
        add("other", 2, 8, 400, ownGib, ownType);

        assertThat(details()).hasSize(odd);
    }

    private void add(String name, int gpus, int ports, int gbps, long gib, String type) {
        NodeBuilder node = Cluster.node(name)
                .editMetadata()
                .addToLabels(type == null ? Map.of() : Map.of("node.kubernetes.io/instance-type", type))
                .endMetadata();
        ledger.put(Cluster.join(
                node,
                "host: {logicalCores: 224, memoryBytes: " + (gib << 30) + "}, gpus: ["
                        + Cluster.gpus("sm_90", gpus, 81559, "") + "]"
                        + (gbps == 0
                                ? ""
                                : ", rdma: {fabric: {kind: infiniband, gbps: " + gbps + ", ports: " + ports
                                        + ", activePorts: " + ports + "}}")));
    }

    private Map<String, String> details() {
        return ledger.fleet().problems().stream()
                .filter(problem -> problem.reason().equals("OddOneOut"))
                .findFirst()
                .map(FleetStatus.Problem::details)
                .orElse(Map.of());
    }
}
