package io.gpuinventory.profile;

import static java.util.stream.Collectors.joining;
import static org.assertj.core.api.Assertions.assertThat;

import io.fabric8.kubernetes.api.model.NodeSelectorRequirement;
import io.gpuinventory.api.fleet.ProfileSpec;
import io.gpuinventory.api.inventory.GpuInventory;
import io.gpuinventory.api.labels.InventoryLabels;
import io.gpuinventory.view.Cluster;
import io.gpuinventory.view.InventoryView;
import io.gpuinventory.view.NodeChoice;
import java.util.List;
import java.util.Optional;
import java.util.Random;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;

class RdmaNeedTest {
    @Test
    void theLabelAndTheAffinityOfAClaimsHintTakeTheSameNodes() {
        var random = new Random(26);
        List<String> kinds = List.of("infiniband", "roce", "efa");
        int matches = 0;
        for (int round = 0; round < 200; round++) {
            String fabric = random.nextInt(8) == 0
                    ? ""
                    : ", rdma: {fabric: {kind: %s, gbps: %d, ports: 8, activePorts: %d}}"
                            .formatted(kinds.get(random.nextInt(3)), 100 << random.nextInt(3), random.nextInt(9));
            GpuInventory inventory = Cluster.parse(
                    "{metadata: {name: a}, status: {gpus: [" + Cluster.gpus("sm_90", 1, 81559, "") + "]" + fabric
                            + "}}",
                    GpuInventory.class);
            String need = Stream.of(
                            "kinds: [' InfiniBand', EFA]",
                            "minPorts: " + (1 + random.nextInt(8)),
                            "minGbps: " + (100 << random.nextInt(3)))
                    .filter(any -> random.nextBoolean())
                    .collect(joining(", "));
            var profile = new Profile("p", ProfileInput.of(Cluster.parse("{rdma: {" + need + "}}", ProfileSpec.class)));

            Optional<Rejection> rejection =
                    profile.judge(InventoryView.of(inventory).shape()).rejection();

            var affinity = new NodeChoice(
                    profile.requirements().orElseThrow().linkRequirements().stream()
                            .map(rule -> new NodeSelectorRequirement(rule.key(), rule.operator(), rule.values()))
                            .toList(),
                    List.of());
            assertThat(rejection.map(Rejection::reason))
                    .as("%s on %s", need, fabric)
                    .isEqualTo(Optional.of("NotEnoughRdma")
                            .filter(any -> !affinity.unmet(InventoryLabels.of(inventory.getStatus()))
                                    .isEmpty()));
            matches += rejection.isEmpty() ? 1 : 0;
        }
        assertThat(matches).isBetween(30, 170);
    }
}
