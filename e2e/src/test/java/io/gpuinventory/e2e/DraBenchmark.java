package io.gpuinventory.e2e;

import static java.util.stream.Collectors.joining;
import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import io.fabric8.kubernetes.api.model.Node;
import io.fabric8.kubernetes.api.model.resource.v1.ResourceClaim;
import io.fabric8.kubernetes.api.model.resource.v1.ResourcePool;
import io.fabric8.kubernetes.api.model.resource.v1.ResourceSlice;
import io.fabric8.kubernetes.api.model.resource.v1.ResourceSliceSpec;
import io.gpuinventory.api.Condition;
import io.gpuinventory.api.fleet.PoolStatus;
import io.gpuinventory.api.fleet.ProfileSpec;
import io.gpuinventory.api.inventory.Gpu;
import io.gpuinventory.api.inventory.GpuInventory;
import io.gpuinventory.api.inventory.InventoryStatus;
import io.gpuinventory.cluster.JsonPatch;
import io.gpuinventory.cluster.Resources;
import io.gpuinventory.ledger.Ledger;
import io.gpuinventory.ledger.LedgerChanges;
import io.gpuinventory.marks.MarkPolicy;
import io.gpuinventory.profile.ProfileInput;
import io.gpuinventory.testing.Probed;
import io.gpuinventory.view.ClaimView;
import io.gpuinventory.view.InventoryView;
import io.gpuinventory.view.NodeView;
import io.gpuinventory.view.SliceView;
import java.io.IOException;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.BiFunction;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;

/** What it costs the operator when one claim ends, on nodes of eight GPUs under dynamic MIG, with 50 profiles. */
class DraBenchmark {
    @RegisterExtension
    static final ControlPlane CLUSTER = new ControlPlane()
            .withGates("DRAPartitionableDevices")
            .withoutControllers()
            .fromVersion(34);

    private static final int PROFILES = 50;
    private static final int GPUS = 8;
    private static final int ENDINGS = 10;

    /** An H100's profiles: GiB, memory slices, and the slices at which an instance can start. */
    private static final List<String> SHAPES = List.of(
            "10 1 0,1,2,3,4,5,6", "10 1 0,1,2,3,4,5,6", "20 2 0,2,4,6", "20 2 0,2,4", "40 4 0,4", "40 4 0", "80 8 0");

    private final Map<Integer, ResourceSlice> templates = new ConcurrentHashMap<>();
    private final Nodes nodes = new Nodes(CLUSTER);
    private final InventoryStatus inventory = Probed.of(
                    Probed.sketch("h100", GPUS).nvidiaDriver("580.95.05", 13000))
            .status();

    @Test
    void whenOneClaimEnds() throws Exception {
        CLUSTER.installCrds();
        CLUSTER.apply(IntStream.range(0, PROFILES)
                .mapToObj(index ->
                        Nodes.profileYaml("profile-" + index, "{builtFor: [sm_90], minMemory: " + (index + 1) + "G}"))
                .collect(joining("---\n")));
        int made = 0;
        for (int size : Arrays.stream(System.getProperty("draSizes", "500").split(","))
                .map(Integer::valueOf)
                .toList()) {
            FleetBenchmark.inParallel(made, size, this::addNode);
            Daemon operator = CLUSTER.start("operator");
            await().atMost(Duration.ofMinutes(20))
                    .pollInterval(Duration.ofSeconds(2))
                    .ignoreExceptions()
                    .until(() -> operator.get("/metrics").body().contains("fleet_nodes " + size)
                            && !operator.get("/metrics").body().matches("(?s).*queue_depth\\S+ [1-9].*"));
            var usage = new Usage(operator.process().pid());
            double before = usage.cpuSeconds();
            for (int node = made; node < made + ENDINGS; node++) {
                long free = nodes.profileStatus("profile-0").freeDevices();
                CLUSTER.client
                        .resources(ResourceClaim.class)
                        .inNamespace("default")
                        .withName("node-" + node + "-0")
                        .delete();
                await().until(() -> nodes.profileStatus("profile-0").freeDevices() != free);
                Thread.sleep(3000);
            }
            Figures.report(
                    size + " nodes with dynamic MIG: CPU when one claim ends, mean of " + ENDINGS,
                    (usage.cpuSeconds() - before) / ENDINGS,
                    "s");
            Figures.report(size + " nodes with dynamic MIG: operator peak memory", usage.peakResidentMb(), "MB");
            PoolStatus pool = nodes.pools().get(0).getStatus();
            assertThat(pool.freeDevices()).isLessThanOrEqualTo(pool.totalDevices());
            operator.stop();
            made = size;
        }
    }

    /** Without an API server, which needs over 12 GB for the slices of 5,000 such nodes. */
    @Test
    void theSameInOneProcess() throws IOException {
        var ledger = new Ledger(MarkPolicy.NO_TAINTS);
        var stamp = new Condition.Stamp(List.of(), Instant.EPOCH);
        var profiles = new HashMap<String, ProfileInput>();
        IntStream.range(0, PROFILES)
                .forEach(index -> profiles.put(
                        "profile-" + index,
                        ProfileInput.of(
                                parse("{builtFor: [sm_90], minMemory: " + (index + 1) + "G}", ProfileSpec.class))));
        profiles.forEach(ledger::profile);
        Runnable settle = () -> {
            LedgerChanges changes = ledger.settle(Instant.EPOCH);
            changes.pools.forEach(pool -> assertThat(ledger.pool(pool, stamp)).isPresent());
            changes.profiles.forEach(profile -> assertThat(ledger.profileStatus(profile, profiles.get(profile), stamp))
                    .isPresent());
        };
        int made = 0;
        for (int size : List.of(500, 5000)) {
            for (int index = made; index < size; index++) {
                String name = "node-" + index;
                Node node = Nodes.node(name, Map.of());
                node.getMetadata().setCreationTimestamp(Instant.EPOCH.toString());
                ledger.node(name, NodeView.of(node));
                ledger.inventory(name, InventoryView.of(GpuInventory.of(name, inventory)));
                IntStream.range(0, GPUS).forEach(gpu -> ledger.slice(name + "-" + gpu, SliceView.of(slice(name, gpu))));
                claims(index)
                        .forEach(claim ->
                                ledger.claim("default/" + claim.getMetadata().getName(), ClaimView.of(claim)));
            }
            settle.run();
            long start = 0;
            for (int ending = 0; ending < 2 * ENDINGS; ending++) {
                // The first half warms the JVM up.
                start = ending == ENDINGS ? System.nanoTime() : start;
                ledger.claim("default/node-" + (made + ending) + "-0", null);
                settle.run();
            }
            Figures.report(
                    size + " nodes with dynamic MIG, in one process: time when one claim ends",
                    Figures.secondsSince(start) * 1000 / ENDINGS,
                    "ms");
            made = size;
        }
    }

    private void addNode(int index) {
        String name = "node-" + index;
        CLUSTER.client.resource(Nodes.node(name, Map.of())).create();
        new JsonPatch()
                .add("/status", inventory)
                .applyToStatus(
                        CLUSTER.client,
                        CLUSTER.client.resource(GpuInventory.of(name, null)).create());
        for (int gpu = 0; gpu < GPUS; gpu++) {
            CLUSTER.client.resource(slice(name, gpu)).create();
        }
        claims(index)
                .forEach(claim -> new JsonPatch()
                        .add("/status", claim.getStatus())
                        .applyToStatus(
                                CLUSTER.client, CLUSTER.client.resource(claim).create()));
    }

    /** Three of a node's GPUs have an instance, each another, so that few nodes are in the same state. */
    private static List<ResourceClaim> claims(int node) {
        var random = new Random(node);
        return IntStream.range(0, 3)
                .mapToObj(claim -> parse(
                        "{metadata: {name: node-%d-%d, namespace: default}, spec: {devices: {requests: [{name: gpu, exactly: {deviceClassName: mig.nvidia.com}}]}}, status: {allocation: {devices: {results: [{request: gpu, driver: %s, pool: node-%d, device: gpu-%d-mig-%d-%d}]}}}}"
                                .formatted(
                                        node,
                                        claim,
                                        Dra.NVIDIA,
                                        node,
                                        2 * claim + random.nextInt(2),
                                        random.nextInt(2),
                                        random.nextInt(7)),
                        ResourceClaim.class))
                .toList();
    }

    private static <T> T parse(String yaml, Class<T> type) {
        return CLUSTER.client.getKubernetesSerialization().unmarshal("---\n" + yaml, type);
    }

    private ResourceSlice slice(String node, int gpu) {
        ResourceSlice template = templates.computeIfAbsent(gpu, this::template);
        ResourceSlice slice = Resources.named(new ResourceSlice(), node + "-" + gpu);
        slice.setSpec(new ResourceSliceSpec());
        slice.getSpec().setDriver(Dra.NVIDIA);
        slice.getSpec().setNodeName(node);
        slice.getSpec().setPool(new ResourcePool(1L, node, (long) GPUS));
        slice.getSpec().setSharedCounters(template.getSpec().getSharedCounters());
        slice.getSpec().setDevices(template.getSpec().getDevices());
        return slice;
    }

    private ResourceSlice template(int index) {
        Gpu gpu = inventory.gpus().get(index);
        BiFunction<Integer, Integer, String> counters = (start, size) -> IntStream.range(start, start + size)
                .mapToObj(slice -> "slice-" + slice + ": {value: '1'}")
                .collect(joining(", ", "counters: {", "}"));
        String consumes =
                ", capacity: {memory: {value: %sGi}}, consumesCounters: [{counterSet: set-" + index + ", %s}]";
        List<String> devices =
                new ArrayList<>(List.of(Dra.whole("gpu-" + index, gpu, consumes.formatted(80, counters.apply(0, 8)))));
        for (int shape = 0; shape < SHAPES.size(); shape++) {
            String[] words = SHAPES.get(shape).split(" ");
            for (String start : words[2].split(",")) {
                devices.add(Dra.whole(
                                "gpu-" + index + "-mig-" + shape + "-" + start,
                                gpu,
                                consumes.formatted(
                                        words[0], counters.apply(Integer.valueOf(start), Integer.valueOf(words[1]))))
                        .replace("{string: gpu}", "{string: mig}"));
            }
        }
        return CLUSTER.client
                .getKubernetesSerialization()
                .unmarshal(
                        "---\n{spec: {sharedCounters: [{name: set-%d, %s}], devices: %s}}"
                                .formatted(index, counters.apply(0, 8), devices),
                        ResourceSlice.class);
    }
}
