package io.gpuinventory.e2e;

import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.ObjectMapper;
import com.fasterxml.jackson.databind.node.ObjectNode;
import io.fabric8.kubernetes.client.dsl.base.PatchContext;
import io.fabric8.kubernetes.client.dsl.base.PatchType;
import io.gpuinventory.agent.Labeller;
import io.gpuinventory.api.Api;
import io.gpuinventory.api.labels.LabelKeys;
import io.gpuinventory.capture.CaptureFile;
import io.gpuinventory.command.LabellerCommand;
import io.gpuinventory.probe.Probes;
import io.gpuinventory.testing.DiskHost;
import io.gpuinventory.testing.RealHosts;
import io.gpuinventory.testing.StandInDriver;
import java.io.IOException;
import java.nio.file.Path;
import java.time.Clock;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.MethodSource;
import picocli.CommandLine;

/** From a host's files to its Node's labels: real machines, and those that each release left in a cluster. */
class HostsIT {
    @RegisterExtension
    static final ControlPlane CLUSTER = ControlPlane.SHARED;

    private static final ObjectMapper JSON = new ObjectMapper();

    private final Nodes nodes = new Nodes(CLUSTER);

    @AfterEach
    void clean() {
        nodes.removeAll();
    }

    @Tag("long")
    @ParameterizedTest
    @CsvSource({
        "mi210-x8,usable=true count=8 arch=gfx90a model=mi210 interconnect=xgmi",
        "mi308x-x8-cpx,usable=true count=8 arch=gfx942 model=mi308x partitioning=cpx memory-mib=49136",
        "vega10-2018,usable=true count=1 arch=gfx900 memory-mib=16368",
        "mi300x-spx,usable=true count=1 arch=gfx942 model=mi300x memory-mib=196592",
        "radeon7-w7500-rx6650,usable=true count=3 count.gfx906=1 count.gfx1102=1 count.gfx1032=1 model=mixed",
        "phoenix-780m,usable=true count=1 arch=gfx1103 model=phoenix integrated=true memory-mib=29977",
        "nvidia-l4-proc,usable=unknown count=1 product=NVIDIA-L4 cuda.reason=DriverLibraryMissing",
        "nvidia-h200,usable=true count=1 arch=sm_90 model=h200 memory-mib=143771 cuda.version=13.0"
    })
    void aRealMachineGivesItsAnswers(String machine, String labels, @TempDir Path root) {
        DiskHost host =
                machine.startsWith("nvidia") ? new RealHosts(root).unpack(machine) : new RealHosts(root).amd(machine);
        if (machine.equals("nvidia-h200")) {
            new StandInDriver(host).h200(0, 6);
        }
        nodes.add(machine);

        // In this process, which spares a JVM's start for each machine.
        assertThat(new CommandLine(new LabellerCommand())
                        .execute(
                                "--once",
                                "--node-name=" + machine,
                                "--host-root=" + root,
                                "--kubeconfig=" + CLUSTER.kubeconfig("labeller")))
                .isZero();

        assertThat(nodes.labels(machine).entrySet())
                .map(label -> label.toString().replace(LabelKeys.PREFIX, ""))
                .contains(labels.split(" "))
                .contains("healthy=" + labels.contains("usable=true"));
    }

    @ParameterizedTest
    @MethodSource("io.gpuinventory.e2e.Releases#all")
    void whatAReleaseStoredOpensWholeAndAnUpgradeKeepsItsLabelsAndPools(Path release) throws IOException {
        List<JsonNode> stored = JSON.readTree(release.resolve("resources.json").toFile())
                .get("items")
                .valueStream()
                .toList();
        Map<String, Map<String, String>> labels = new TreeMap<>();
        for (JsonNode resource : stored) {
            restore(resource);
            if (resource.get("kind").asText().equals("Node")) {
                String name = resource.at("/metadata/name").asText();
                labels.put(name, nodes.labels(name));
            }
        }
        List<String> pools = poolNames();

        labels.keySet()
                .forEach(name -> Labeller.find(
                                CLUSTER.client,
                                Probes.of(
                                        CaptureFile.read(release.resolve("captures/" + name + ".json"))
                                                .machine(),
                                        null),
                                name,
                                Clock.systemUTC())
                        .once());
        // A new fleet shows that the operator has judged every node.
        CLUSTER.kubectl("delete", "gpufleet", "--all");
        try (Daemon unused = CLUSTER.start("operator")) {
            nodes.fleet();
            await().during(Duration.ofSeconds(2)).until(() -> pools.equals(poolNames()));
        }

        assertThat(pools).isNotEmpty();
        assertThat(labels)
                .isNotEmpty()
                .allSatisfy((name, before) -> assertThat(nodes.labels(name)).containsAllEntriesOf(before));
        assertThat(nodes.labels("h100-mig")).containsEntry(LabelKeys.MODEL, "h100");
    }

    /** Without what belonged to the cluster that it came from. */
    private static void restore(JsonNode resource) throws IOException {
        ObjectNode copy = resource.deepCopy();
        copy.withObjectProperty("metadata").retain("name", "labels", "annotations");
        var created = CLUSTER.client.resource(copy.toString()).create();
        String patch = JSON.createArrayNode()
                .add(JSON.createObjectNode()
                        .put("op", "add")
                        .put("path", "/status")
                        .set("value", resource.get("status")))
                .toString();
        CLUSTER.client.resource(created).subresource("status").patch(PatchContext.of(PatchType.JSON), patch);

        if (resource.get("apiVersion").asText().startsWith(Api.GROUP)) {
            JsonNode back = JSON.readTree(CLUSTER.kubectl(
                    "get", created.getKind(), created.getMetadata().getName(), "-o", "json"));
            assertThat(back.path("spec")).isEqualTo(resource.path("spec"));
            assertThat(back.get("status")).isEqualTo(resource.get("status"));
        }
    }

    private List<String> poolNames() {
        return nodes.pools().stream().map(pool -> pool.getMetadata().getName()).toList();
    }
}
