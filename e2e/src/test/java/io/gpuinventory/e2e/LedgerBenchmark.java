package io.gpuinventory.e2e;

import static org.assertj.core.api.Assertions.assertThat;

import io.fabric8.kubernetes.api.model.Node;
import io.fabric8.kubernetes.api.model.NodeBuilder;
import io.fabric8.kubernetes.api.model.NodeCondition;
import io.fabric8.kubernetes.client.utils.KubernetesSerialization;
import io.gpuinventory.api.Condition;
import io.gpuinventory.api.fleet.FleetStatus;
import io.gpuinventory.api.fleet.GpuFleet;
import io.gpuinventory.api.fleet.ProfileSpec;
import io.gpuinventory.api.inventory.GpuInventory;
import io.gpuinventory.api.inventory.Host;
import io.gpuinventory.api.inventory.InventoryStatus;
import io.gpuinventory.cluster.JsonPatch;
import io.gpuinventory.cluster.Resources;
import io.gpuinventory.ledger.Ledger;
import io.gpuinventory.marks.MarkPolicy;
import io.gpuinventory.marks.NodeMarks;
import io.gpuinventory.profile.ProfileInput;
import io.gpuinventory.testing.Probed;
import io.gpuinventory.view.InventoryView;
import io.gpuinventory.view.NodeView;
import io.gpuinventory.view.PodView;
import java.io.IOException;
import java.time.Instant;
import java.util.List;
import java.util.Map;
import java.util.UUID;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;

/** The operator's core at 50,000 nodes and 200 profiles, fed in this process with no API server. */
class LedgerBenchmark {
    private static final int NODES = 50_000;
    private static final int CHANGES = 10_000;
    private static final Condition.Stamp STAMP = new Condition.Stamp(List.of(), Instant.EPOCH);

    /** Only to see that etcd takes the fleet. */
    @RegisterExtension
    static final ControlPlane CLUSTER = new ControlPlane().withoutControllers();

    private final KubernetesSerialization json = new KubernetesSerialization();
    private final List<InventoryStatus> kinds = Stream.of("h200", "h100", "a100-80gb", "l40s")
            .map(model -> Probed.of(Probed.sketch(model, 8).nvidiaDriver("580.95.05", 13000))
                    .status())
            .toList();

    @Test
    void atTenTimesTheSize() throws IOException {
        measureChanges(filled(5000), 5000);
        Ledger ledger = filled(NODES);
        measureChanges(ledger, NODES);
        System.gc();
        Figures.report(
                "50000 nodes in process: live heap",
                (Runtime.getRuntime().totalMemory() - Runtime.getRuntime().freeMemory()) / 1e6,
                "MB");

        InventoryStatus sick =
                Probed.of(Probed.sketch("h200", 8).reply("cuInit", 802, "")).status();
        IntStream.range(0, NODES)
                .forEach(index -> ledger.inventory(name(index), InventoryView.of(GpuInventory.of(name(index), sick))));
        ledger.settle(Instant.EPOCH);
        FleetStatus fleet = ledger.fleet(STAMP);
        CLUSTER.installCrds();
        new JsonPatch()
                .add("/status", fleet)
                .applyToStatus(
                        CLUSTER.client,
                        CLUSTER.client
                                .resource(Resources.named(new GpuFleet(), GpuFleet.NAME))
                                .create());
        assertThat(new Nodes(CLUSTER).fleet()).isEqualTo(fleet);
        Figures.report(
                "50000 unusable nodes: the GpuFleet as etcd took it",
                CLUSTER.kubectl("get", "--raw", "/apis/gpuinventory.io/v1alpha1/gpufleets/cluster")
                                .length()
                        / 1e6,
                "MB");
        Figures.report("50000 unusable nodes: left out of it", fleet.unusableNodesOmitted(), "");
        Figures.report(
                "50000 nodes in process: peak memory, test included",
                new Usage(ProcessHandle.current().pid()).peakResidentMb(),
                "MB");
    }

    /** Each Node has the labels and the condition that the ledger wants, and four pods. */
    private Ledger filled(int size) {
        var ledger = new Ledger(MarkPolicy.NO_TAINTS);
        IntStream.range(0, Figures.PROFILES)
                .forEach(index -> ledger.profile(
                        "profile-" + index,
                        ProfileInput.of(json.unmarshal("---\n" + Figures.profileSpec(index), ProfileSpec.class))));
        for (int index = 0; index < size; index++) {
            String name = name(index);
            Node node = new NodeBuilder(Nodes.node(name, Map.of("nvidia.com/gpu", 8)))
                    .editMetadata()
                    .withUid(UUID.randomUUID().toString())
                    .withCreationTimestamp(Instant.EPOCH.toString())
                    .endMetadata()
                    .build();
            ledger.node(name, NodeView.of(node));
            ledger.inventory(name, InventoryView.of(GpuInventory.of(name, kinds.get(index % kinds.size()))));
            for (int pod = 0; pod < 4; pod++) {
                ledger.pod(
                        name + "/" + pod,
                        PodView.of(Nodes.pod("pod", "nvidia.com/gpu", 1)
                                .editSpec()
                                .withNodeName(name)
                                .endSpec()
                                .build()));
            }
            ledger.settle(Instant.EPOCH);
            NodeMarks marks = ledger.marks(NodeView.of(node)).orElseThrow();
            node.getMetadata().getLabels().putAll(marks.profileLabels());
            marks.conditions()
                    .forEach((type, said) -> node.getStatus()
                            .getConditions()
                            .add(new NodeCondition(null, null, said.message(), said.reason(), said.status(), type)));
            ledger.node(name, NodeView.of(node));
        }
        ledger.settle(Instant.EPOCH);
        return ledger;
    }

    private void measureChanges(Ledger ledger, int size) throws IOException {
        long start = 0;
        for (int change = -CHANGES; change < CHANGES; change++) {
            start = change == 0 ? System.nanoTime() : start;
            int index = Math.floorMod(change * 7919, size);
            InventoryStatus kind = kinds.get(index % kinds.size());
            var rebooted = new InventoryStatus(
                    kind.summary(),
                    kind.gpus(),
                    kind.nvidia(),
                    null,
                    kind.advertised(),
                    new Host(null, null, List.of(), "boot" + change),
                    List.of(),
                    null,
                    List.of());
            ledger.inventory(name(index), InventoryView.of(GpuInventory.of(name(index), rebooted)));
            assertThat(ledger.settle(Instant.EPOCH).profiles).isEmpty();
        }
        Figures.report(
                size + " nodes in process: a change that alters no result",
                Figures.secondsSince(start) * 1000 / CHANGES,
                "ms");
    }

    private static String name(int index) {
        return "ip-10-0-" + index / 250 + "-" + index % 250 + ".eu-west-1.compute.internal";
    }
}
