package io.gpuinventory.e2e;

import static java.util.stream.Collectors.toMap;
import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.dataformat.yaml.YAMLMapper;
import io.fabric8.kubernetes.api.model.NodeBuilder;
import io.gpuinventory.testing.Probed;
import io.gpuinventory.testing.Shell;
import java.io.IOException;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** deploy/examples, as far as the scheduler. Kueue and Karpenter do not run here, so their labels are tried by hand. */
class ExamplesIT {
    @RegisterExtension
    static final ControlPlane CLUSTER = ControlPlane.SHARED;

    private static final Nodes NODES = new Nodes(CLUSTER);
    private static final Path EXAMPLES = Path.of("../deploy/examples");

    @BeforeAll
    static void makeFleet() {
        NODES.add("t4", Probed.sketch("t4", 1).nvidiaDriver("580.95.05", 13000), Map.of("nvidia.com/gpu", 1));
        NODES.add("h100", Probed.sketch("h100", 8).nvidiaDriver("580.95.05", 13000), Map.of("nvidia.com/gpu", 8));
        NODES.add("mig", Probed.sketch("h100", 1, "1g.10gb"), Map.of("nvidia.com/gpu", 7));
        NODES.add(
                "mi300x",
                Probed.sketch("mi300x", 1)
                        .file("/sys/bus/pci/devices/0000:01:00.0/product_name", "AMD Instinct MI300X OAM")
                        .renderGroup(109),
                Map.of("amd.com/gpu", 1));
        NODES.add("ryzen", Probed.sketch("raphael", 1).renderGroup(109), Map.of("amd.com/gpu", 1));
        NODES.add("l4", Probed.sketch("l4", 1), Map.of("nvidia.com/gpu", 1));
        NODES.add("l4-sliced", Probed.sketch("l4", 1), Map.of("nvidia.com/gpu", 4));
        CLUSTER.keep(CLUSTER.start("operator"));
    }

    @ParameterizedTest
    @CsvSource({
        "node-selector.yaml,big-gpu,h100",
        "vllm-profile.yaml,vllm,h100",
        "rocm-non-root.yaml,rocm-non-root,mi300x"
    })
    void aPodLandsWhereItShould(String file, String pod, String node) {
        CLUSTER.kubectl("apply", "-f", EXAMPLES.resolve(file));

        await().until(() -> node.equals(CLUSTER.kubectl("get", "pod", pod, "-o", "jsonpath={.spec.nodeName}")));
        assertThat(CLUSTER.run("explain", "pod", pod).succeeded()).contains("Fits");
    }

    @Test
    void eachKueueFlavorSelectsOneKindOfNode() throws IOException {
        assertThat(documents("kueue-flavors.yaml").stream()
                        .filter(document -> document.get("kind").asText().equals("ResourceFlavor")))
                .map(flavor ->
                        CLUSTER
                                .client
                                .nodes()
                                .withLabels(strings(flavor.at("/spec/nodeLabels")))
                                .list()
                                .getItems()
                                .stream()
                                .map(node -> node.getMetadata().getName())
                                .toList())
                .containsExactly(
                        List.of("h100"), List.of("mig"), List.of("mi300x"), List.of("l4"), List.of("l4-sliced"));
    }

    @Test
    void theKarpenterTemplateIsThePlanAndANodeMadeFromItKeepsItsLabels() throws IOException {
        Map<String, String> template =
                strings(documents("karpenter-nodepool.yaml").get(0).at("/spec/template/metadata/labels"));
        assertThat(Shell.run(Product.command("plan", "--model", "l4", "-o", "labels"), "")
                        .succeeded()
                        .lines()
                        .filter(label -> !label.contains("memory-mib")))
                .containsExactlyInAnyOrderElementsOf(
                        template.entrySet().stream().map(Object::toString).toList());
        CLUSTER.client
                .resource(new NodeBuilder(Nodes.node("launched", Map.of()))
                        .editMetadata()
                        .addToLabels(template)
                        .endMetadata()
                        .build())
                .create();

        NODES.label("launched", Probed.sketch("l4", 1).nvidiaDriver("580.95.05", 13000));

        assertThat(NODES.labels("launched"))
                .containsAllEntriesOf(template)
                .containsKey("gpuinventory.io/nvidia.driver");
        // It would be a second node of the l4 flavor.
        CLUSTER.kubectl("delete", "node", "launched");
    }

    private static List<JsonNode> documents(String file) throws IOException {
        try (var documents = new YAMLMapper()
                .readerFor(JsonNode.class)
                .<JsonNode>readValues(EXAMPLES.resolve(file).toFile())) {
            return documents.readAll();
        }
    }

    private static Map<String, String> strings(JsonNode object) {
        return object.properties().stream()
                .collect(toMap(Map.Entry::getKey, field -> field.getValue().textValue()));
    }
}
