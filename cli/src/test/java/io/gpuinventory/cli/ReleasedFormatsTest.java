package io.gpuinventory.cli;

import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.ObjectMapper;
import io.fabric8.kubernetes.api.model.HasMetadata;
import io.fabric8.kubernetes.api.model.Node;
import io.gpuinventory.api.fleet.GpuFleet;
import io.gpuinventory.api.fleet.GpuPool;
import io.gpuinventory.api.fleet.GpuProfile;
import io.gpuinventory.api.inventory.Finding;
import io.gpuinventory.api.inventory.GpuInventory;
import io.gpuinventory.api.inventory.InventoryStatus;
import io.gpuinventory.api.labels.InventoryLabels;
import io.gpuinventory.assess.Assessment;
import io.gpuinventory.assess.Policy;
import io.gpuinventory.capture.CaptureFile;
import io.gpuinventory.facts.Facts;
import io.gpuinventory.host.Machine;
import io.gpuinventory.probe.Probes;
import io.gpuinventory.publish.OwnNode;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Instant;
import java.util.Arrays;
import java.util.List;
import java.util.stream.Stream;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;

/**
 * Each folder under released/ has what that release stored: the captures of some sample machines, and the cluster's
 * resources after its labeller had replayed them and its operator had run. Nothing in there is ever edited.
 */
class ReleasedFormatsTest {
    private static final ObjectMapper JSON = new ObjectMapper();

    static Stream<Path> releases() throws IOException {
        try (Stream<Path> folders = Files.list(Path.of("src/test/resources/released"))) {
            return folders.toList().stream();
        }
    }

    @ParameterizedTest
    @MethodSource("releases")
    void everyResourceOpensWhole(Path release) throws IOException {
        for (Class<? extends HasMetadata> kind :
                List.of(GpuInventory.class, GpuPool.class, GpuFleet.class, GpuProfile.class)) {
            assertThat(stored(release, kind))
                    .isNotEmpty()
                    .allSatisfy(resource -> assertThat(
                                    JSON.readTree(JSON.writeValueAsString(JSON.treeToValue(resource, kind))))
                            .isEqualTo(resource));
        }
    }

    @ParameterizedTest
    @MethodSource("releases")
    void anUpgradeChangesNoLabelAndFindsNoFailureInWhatAnOldCaptureLacks(Path release) throws IOException {
        List<JsonNode> inventories = stored(release, GpuInventory.class);
        List<JsonNode> nodes = stored(release, Node.class);
        assertThat(nodes).isNotEmpty().hasSameSizeAs(inventories);
        for (int i = 0; i < nodes.size(); i++) {
            OwnNode node = OwnNode.of(JSON.treeToValue(nodes.get(i), Node.class));
            InventoryStatus before =
                    JSON.treeToValue(inventories.get(i), GpuInventory.class).getStatus();
            Machine machine = CaptureFile.read(release.resolve("captures/" + node.name() + ".json"))
                    .machine();
            Facts facts = Probes.of(machine, null).all().withAdvertised(node.advertised());

            for (InventoryStatus memory : Arrays.asList(before, null)) {
                InventoryStatus after = Assessment.assess(facts, memory, Policy.lenient(node.name()), Instant.EPOCH);
                assertThat(InventoryLabels.of(after)).as(node.name()).containsAllEntriesOf(node.labels());
                assertThat(after.findings())
                        .map(Finding::reason)
                        .containsAll(
                                before.findings().stream().map(Finding::reason).toList())
                        .doesNotContain("ProbeFailed", "ProbeDenied");
            }
        }
    }

    private static List<JsonNode> stored(Path release, Class<? extends HasMetadata> kind) throws IOException {
        return JSON.readTree(release.resolve("resources.json").toFile())
                .get("items")
                .valueStream()
                .filter(item -> item.get("kind").asText().equals(HasMetadata.getKind(kind)))
                .toList();
    }
}
