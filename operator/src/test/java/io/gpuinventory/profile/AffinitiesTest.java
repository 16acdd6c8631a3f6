package io.gpuinventory.profile;

import static java.util.stream.Collectors.joining;
import static org.assertj.core.api.Assertions.assertThat;

import io.gpuinventory.api.arch.Gfx;
import io.gpuinventory.api.arch.GpuArch;
import io.gpuinventory.api.fleet.PodHint;
import io.gpuinventory.api.fleet.ProfileSpec;
import io.gpuinventory.api.inventory.GpuInventory;
import io.gpuinventory.api.labels.InventoryLabels;
import io.gpuinventory.image.verdict.Architectures;
import io.gpuinventory.view.Cluster;
import io.gpuinventory.view.InventoryView;
import io.gpuinventory.view.NodeShape;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.stream.Stream;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class AffinitiesTest {
    @ParameterizedTest
    @ValueSource(
            strings = {
                "gfx942, gfx1100",
                "gfx1030",
                "gfx11-generic, gfx90a",
                "sm_80, sm_90a",
                "sm_75, compute_90",
                "sm_100f, gfx1151"
            })
    void theAffinityAndTheProfileAgreeForEveryPairOfArchitectures(String builtFor) {
        ProfileSpec spec = Cluster.parse("{builtFor: [" + builtFor + "]}", ProfileSpec.class);
        var profile = new Profile("p", ProfileInput.of(spec));
        List<PodHint.Term> terms = Affinities.of(spec)
                .nodeAffinity()
                .requiredDuringSchedulingIgnoredDuringExecution()
                .nodeSelectorTerms();

        assertThat(GpuPair.ALL)
                .allSatisfy((pair, machine) -> assertThat(terms.stream()
                                .anyMatch(term -> term.matchExpressions().stream()
                                        .allMatch(each -> holds(each, machine.labels()))))
                        .as(pair)
                        .isEqualTo(profile.judge(machine.shape()).rejection().isEmpty()));
    }

    private static boolean holds(PodHint.Requirement requirement, Map<String, String> labels) {
        String value = labels.get(requirement.key());
        return switch (requirement.operator()) {
            case "In" -> value != null && requirement.values().contains(value);
            case "NotIn" -> value == null || !requirement.values().contains(value);
            case "Gt" ->
                value != null
                        && Integer.parseInt(value)
                                > Integer.parseInt(requirement.values().get(0));
            default -> value == null;
        };
    }

    private record GpuPair(Map<String, String> labels, NodeShape shape) {
        static final Map<String, GpuPair> ALL = new TreeMap<>();

        // A machine has one integrated GPU at most.
        static {
            for (GpuArch one : Architectures.KNOWN) {
                for (GpuArch other : Architectures.KNOWN) {
                    if (one.toString().compareTo(other.toString()) < 0 && !(integrated(one) && integrated(other))) {
                        ALL.put(one + " " + other, of(one, other));
                    }
                }
            }
        }

        private static GpuPair of(GpuArch one, GpuArch other) {
            GpuInventory inventory = Cluster.parse(
                    "{metadata: {name: a}, status: {nvidia: {cudaVersion: '13.0'}, gpus: ["
                            + Stream.of(one, other)
                                    .map(arch ->
                                            Cluster.gpus(arch.toString(), 1, 16384, "integrated: " + integrated(arch)))
                                    .collect(joining(", "))
                            + "]}}",
                    GpuInventory.class);
            return new GpuPair(
                    InventoryLabels.of(inventory.getStatus()),
                    InventoryView.of(inventory).shape());
        }

        private static boolean integrated(GpuArch arch) {
            return arch.match(sm -> false, Gfx::integrated);
        }
    }
}
