package io.gpuinventory.e2e;

import static java.util.stream.Collectors.joining;
import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import io.fabric8.kubernetes.api.model.resource.v1.ResourceClaim;
import io.fabric8.kubernetes.api.model.resource.v1.ResourcePool;
import io.fabric8.kubernetes.api.model.resource.v1.ResourceSlice;
import io.fabric8.kubernetes.api.model.resource.v1.ResourceSliceSpec;
import io.gpuinventory.api.fleet.PoolStatus;
import io.gpuinventory.api.inventory.Gpu;
import io.gpuinventory.api.inventory.GpuInventory;
import io.gpuinventory.api.inventory.InventoryStatus;
import io.gpuinventory.cluster.JsonPatch;
import io.gpuinventory.cluster.Resources;
import io.gpuinventory.testing.Probed;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Arrays;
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

    /** Three of its GPUs have an instance, each another, so that few nodes are in the same state. */
    private void addNode(int index) {
        String name = "node-" + index;
        var random = new Random(index);
        CLUSTER.client.resource(Nodes.node(name, Map.of())).create();
        new JsonPatch()
                .add("/status", inventory)
                .applyToStatus(
                        CLUSTER.client,
                        CLUSTER.client.resource(GpuInventory.of(name, null)).create());
        for (int gpu = 0; gpu < GPUS; gpu++) {
            CLUSTER.client.resource(slice(name, gpu)).create();
        }
        for (int claim = 0; claim < 3; claim++) {
            String device =
                    "gpu-" + (2 * claim + random.nextInt(2)) + "-mig-" + random.nextInt(2) + "-" + random.nextInt(7);
            ResourceClaim made = CLUSTER.client
                    .resource(CLUSTER.client
                            .getKubernetesSerialization()
                            .unmarshal(
                                    "---\n{metadata: {name: %s-%d, namespace: default}, spec: {devices: {requests: [{name: gpu, exactly: {deviceClassName: mig.nvidia.com}}]}}}"
                                            .formatted(name, claim),
                                    ResourceClaim.class))
                    .create();
            new JsonPatch()
                    .add(
                            "/status",
                            Map.of(
                                    "allocation",
                                    Map.of(
                                            "devices",
                                            Map.of(
                                                    "results",
                                                    List.of(Map.of(
                                                            "request",
                                                            "gpu",
                                                            "driver",
                                                            Dra.NVIDIA,
                                                            "pool",
                                                            name,
                                                            "device",
                                                            device))))))
                    .applyToStatus(CLUSTER.client, made);
        }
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
