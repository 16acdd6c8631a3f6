package io.gpuinventory.supply;

import static java.util.stream.Collectors.toMap;
import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.dataformat.yaml.YAMLMapper;
import io.fabric8.kubernetes.api.model.PodSpec;
import io.fabric8.kubernetes.api.model.Taint;
import io.fabric8.kubernetes.client.utils.KubernetesSerialization;
import io.gpuinventory.api.fleet.ProfileStatus;
import io.gpuinventory.api.labels.LabelKeys;
import io.gpuinventory.hint.Hints;
import io.gpuinventory.ledger.TestLedger;
import io.gpuinventory.marks.MarkPolicy;
import io.gpuinventory.view.Cluster;
import io.gpuinventory.view.NodeChoice;
import java.io.IOException;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** Counts that a pod's author, a taint and the scheduler must agree on. */
class FreeCountsTest {
    private static final String GPU = "nvidia.com/gpu";
    private static final MarkPolicy TAINT_DEGRADED = new MarkPolicy(false, null, true);
    private static final String ONE_LOST =
            "gpus: [" + Cluster.gpus("sm_90", 3, 81559, "") + "," + Cluster.sick("sm_90", "GpuLost") + "]";

    @ParameterizedTest
    @CsvSource({"12,,12,false", "12,16,12,false", "12,12,9,true", "16,,12,true", "4,16,4,false", "4,,3,true"})
    void sharesOfALostGpuAreFoundOnlyWhereTheFiguresLeaveNoDoubt(
            int offered, Integer before, long free, boolean tainted) {
        var books = new TestLedger(
                TAINT_DEGRADED,
                Cluster.join(
                        Cluster.node("a", GPU, offered),
                        "advertised: [{resourceName: %s, count: %d, healthyCapacity: %s}], %s"
                                .formatted(GPU, offered, before, ONE_LOST)));

        assertThat(books.onlyPool().freeDevices()).isEqualTo(free);
        assertThat(books.marks("a").taints()).hasSize(tainted ? 1 : 0);
    }

    @Test
    void noPodFitsOnANodeThatHasOurTaint() {
        var node = Cluster.node("a", GPU, 4)
                .editSpec()
                .withTaints(new Taint("NoSchedule", LabelKeys.DEGRADED_TAINT, null, null))
                .endSpec();

        ProfileStatus status = new TestLedger(TAINT_DEGRADED, Cluster.join(node, ONE_LOST))
                .profile("p", "")
                .status("p");

        assertThat(status)
                .extracting(ProfileStatus::matchingNodeCount, ProfileStatus::podsThatFit)
                .containsExactly(1, 0L);
    }

    /** Kueue takes the first flavor whose labels meet the hint, of which it looks only at the keys that flavors have. */
    @Test
    void underKueueEveryHintMeetsOnlyItsOwnOfTheExampleFlavors() throws IOException {
        TestLedger books = new TestLedger().profile("p", "");
        for (String name : List.of("plugin", "dra")) {
            var node = Cluster.node(name, GPU, name.equals("dra") ? 0 : 1)
                    .editMetadata()
                    .addToLabels(LabelKeys.MODEL, "h100")
                    .endMetadata();
            books.put(Cluster.join(
                    node, "gpus: [" + Cluster.gpus("sm_90", 1, 81559, "pciAddress: '0000:01:00.0'") + "]"));
        }
        books.ledger.slice("dra", Cluster.slice("dra", 1, 1, "0000:01:00.0"));
        books.ledger.hints(new Hints(false, true));
        var flavors = new TreeMap<String, Map<String, String>>();
        new YAMLMapper()
                .readerFor(JsonNode.class)
                .<JsonNode>readValues(
                        Path.of("../deploy/examples/kueue-flavors.yaml").toFile())
                .forEachRemaining(flavor -> flavors.put(
                        flavor.at("/metadata/name").asText(),
                        flavor.at("/spec/nodeLabels")
                                .propertyStream()
                                .collect(toMap(
                                        Map.Entry::getKey,
                                        label -> label.getValue().asText()))));

        assertThat(Stream.concat(books.onlyPool().hints().stream(), books.status("p").hints().stream()))
                .hasSize(4)
                .allSatisfy(hint -> {
                    NodeChoice choice =
                            NodeChoice.of(new KubernetesSerialization().convertValue(hint.podSpec(), PodSpec.class));
                    assertThat(flavors.keySet())
                            .filteredOn(name -> choice.among(flavors.get(name)::containsKey)
                                    .unmet(flavors.get(name))
                                    .isEmpty())
                            .containsExactly("h100");
                });
    }
}
