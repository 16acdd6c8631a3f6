package io.gpuinventory.e2e;

import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import io.gpuinventory.api.inventory.GpuInventory;
import io.gpuinventory.api.inventory.InventoryStatus;
import io.gpuinventory.cluster.JsonPatch;
import io.gpuinventory.testing.Kmsg;
import io.gpuinventory.testing.Probed;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.concurrent.ConcurrentHashMap;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;

/** The time from one fault to its cordon among -Dsizes nodes, and then a fault on every node at once. */
class RepairBenchmark {
    @RegisterExtension
    static final ControlPlane CLUSTER = new ControlPlane().withoutControllers();

    private static final int SIZE = Integer.getInteger("sizes", 5000);
    private static final int SINGLE_FAULTS = 10;

    private final Nodes nodes = new Nodes(CLUSTER);
    private final InventoryStatus sound = Probed.of(Probed.sketch("h100", 8)).status();
    private final InventoryStatus faulty = Probed.of(
                    Kmsg.logging(Probed.sketch("h100", 8), Kmsg.XID + "119, pid=1, Timeout waiting for RPC from GSP"))
            .status();
    private final Map<String, Long> cordonedAt = new ConcurrentHashMap<>();

    @Test
    void oneFaultAndThenAll() throws Exception {
        CLUSTER.installCrds();
        FleetBenchmark.inParallel(0, SIZE, index -> {
            CLUSTER.client
                    .resource(Nodes.node("node-" + index, Map.of("nvidia.com/gpu", 8)))
                    .create();
            CLUSTER.client.resource(GpuInventory.of("node-" + index, null)).create();
            report(index, sound);
        });
        Daemon operator = CLUSTER.start("operator", "--repair=on");
        await().atMost(Duration.ofMinutes(10))
                .pollInterval(Duration.ofSeconds(2))
                .ignoreExceptions()
                .until(() -> nodes.fleet().usableGpuCount() == SIZE * 8
                        && operator.get("/metrics").body().contains("queue_depth{kind=\"condition\"} 0"));
        try (var unused = CLUSTER.client
                .nodes()
                .withField("spec.unschedulable", "true")
                .watch(Nodes.watcher(
                        node -> cordonedAt.putIfAbsent(node.getMetadata().getName(), System.nanoTime())))) {
            List<Double> times = new ArrayList<>();
            for (int index = 0; index < SINGLE_FAULTS; index++) {
                String name = "node-" + index;
                Thread.sleep(1000);
                long start = System.nanoTime();
                report(index, faulty);
                times.add((await().until(() -> cordonedAt.get(name), Objects::nonNull) - start) / 1e9);
            }
            Figures.report(
                    SIZE + " nodes: a fault in the inventory to its cordon, median of 10",
                    Figures.percentile(times, 50),
                    "s");
            Figures.report(SIZE + " nodes: the same, worst of 10", Collections.max(times), "s");

            long start = System.nanoTime();
            FleetBenchmark.inParallel(SINGLE_FAULTS, SIZE, index -> report(index, faulty));
            int maxOut = (SIZE + 9) / 10;
            await().atMost(Duration.ofMinutes(30))
                    .pollInterval(Duration.ofSeconds(3))
                    .until(() -> operator.get("/metrics")
                            .body()
                            .contains("repairs{phase=\"Held\"} " + (SIZE - maxOut) + ".0"));
            Figures.report(
                    SIZE + " nodes, all faulty: until each is cordoned or Held", Figures.secondsSince(start), "s");
            Figures.report(
                    SIZE + " nodes, all faulty: until the last cordon",
                    (Collections.max(cordonedAt.values()) - start) / 1e9,
                    "s");
            Figures.report(SIZE + " nodes, all faulty: ever cordoned", cordonedAt.size(), "");
            Figures.report(
                    SIZE + " nodes, all faulty: operator peak memory",
                    new Usage(operator.process().pid()).peakResidentMb(),
                    "MB");
            assertThat(cordonedAt).hasSize(maxOut);
        }
    }

    private static void report(int index, InventoryStatus status) {
        new JsonPatch().add("/status", status).applyToStatus(CLUSTER.client, GpuInventory.of("node-" + index, null));
    }
}
