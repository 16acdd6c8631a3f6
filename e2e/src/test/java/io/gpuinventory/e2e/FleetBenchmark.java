package io.gpuinventory.e2e;

import static java.util.stream.Collectors.joining;
import static org.awaitility.Awaitility.await;

import io.fabric8.kubernetes.api.model.ListOptionsBuilder;
import io.fabric8.kubernetes.api.model.NodeBuilder;
import io.fabric8.kubernetes.api.model.PodBuilder;
import io.gpuinventory.api.fleet.GpuFleet;
import io.gpuinventory.api.inventory.GpuInventory;
import io.gpuinventory.api.inventory.InventoryStatus;
import io.gpuinventory.api.labels.InventoryLabels;
import io.gpuinventory.api.labels.LabelKeys;
import io.gpuinventory.cluster.JsonPatch;
import io.gpuinventory.testing.Probed;
import io.gpuinventory.testing.RdmaHost;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.function.IntConsumer;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.condition.DisabledIfSystemProperty;
import org.junit.jupiter.api.condition.EnabledIfSystemProperty;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.junit.jupiter.api.io.TempDir;

/** The operator as the cluster grows to each of -Dsizes nodes, with 200 profiles and ten pods a node. -Dports gives each node RDMA ports. */
class FleetBenchmark {
    /** Without the scheduler and controller manager, which would take the two cores to watch the same objects. */
    @RegisterExtension
    static final ControlPlane CLUSTER =
            new ControlPlane("--disable-admission-plugins=ServiceAccount").withoutControllers();

    private static final String GPU = "nvidia.com/gpu";
    private static final int PODS_PER_NODE = 10;
    private static final int CHANGES = 200;

    private final Nodes nodes = new Nodes(CLUSTER);
    private final List<InventoryStatus> kinds = Stream.of("h200", "h100", "a100-80gb", "l40s")
            .map(model -> Probed.of(RdmaHost.infiniband(
                            Probed.sketch(model, 8).nvidiaDriver("580.95.05", 13000), Integer.getInteger("ports", 0)))
                    .status())
            .toList();

    @Test
    @DisabledIfSystemProperty(named = "brief", matches = "true")
    void asTheClusterGrows(@TempDir Path root) throws Exception {
        CLUSTER.installCrds();
        Figures.nvidiaHost(root);
        int made = 0;
        List<Integer> sizes = Arrays.stream(System.getProperty("sizes", "5000").split(","))
                .map(Integer::valueOf)
                .toList();
        for (int size : sizes) {
            inParallel(made, size, this::addNode);
            made = size;
            measureWithoutPods(size, root);
            inParallel(0, size * PODS_PER_NODE, this::addPod);
            Daemon operator = startAndAwaitFleet(Build.CURRENT, size, "with " + size * PODS_PER_NODE + " pods, ");
            await().until(() -> nodes.pools().stream()
                            .mapToLong(pool -> pool.getStatus().freeDevices())
                            .sum()
                    == size * 4L);
            awaitRest();
            Figures.report(
                    size + " nodes: operator peak memory with " + size * PODS_PER_NODE + " pods",
                    new Usage(operator.process().pid()).peakResidentMb(),
                    "MB");
            operator.stop();
            if (size < Collections.max(sizes)) {
                inParallel(
                        0,
                        size * PODS_PER_NODE,
                        index -> CLUSTER.client
                                .pods()
                                .inNamespace("default")
                                .withName("pod-" + index)
                                .withGracePeriod(0)
                                .delete());
            }
        }
    }

    /** Only the figures that tell two builds apart, so that both can be measured on one cluster in minutes. */
    @Test
    @EnabledIfSystemProperty(named = "brief", matches = "true")
    void eachBuildAtOneSize() throws Exception {
        CLUSTER.installCrds();
        int size = Integer.getInteger("sizes", 5000);
        inParallel(0, size, this::addNode);
        applyProfiles(0);
        // The first run writes the profiles' labels, which the measured ones then find in place.
        try (var unused = startAndAwaitFleet(Build.CURRENT, size, "200 new profiles, ")) {
            awaitRest();
        }
        for (Build build : Build.all()) {
            try (Daemon operator = startAndAwaitFleet(build, size, build + ", 200 profiles, ")) {
                measureIdleChanges(operator, size + " nodes: " + build + ", ");
                Figures.report(
                        size + " nodes: " + build + ", operator peak memory",
                        new Usage(operator.process().pid()).peakResidentMb(),
                        "MB");
            }
        }
    }

    private static void applyProfiles(int first) {
        CLUSTER.apply(IntStream.range(first, Figures.PROFILES)
                .mapToObj(index -> Nodes.profileYaml("profile-" + index, Figures.profileSpec(index)))
                .collect(joining("---\n")));
    }

    private void measureWithoutPods(int size, Path root) throws Exception {
        String at = size + " nodes: ";
        CLUSTER.kubectl("delete", "gpuprofiles", "--all");
        Daemon operator = startAndAwaitFleet(Build.CURRENT, size, "no profiles, ");
        awaitRest();
        long start = System.nanoTime();
        nodes.profile("all", "{builtFor: [sm_80, sm_90]}");
        await().atMost(Duration.ofMinutes(10))
                .pollInterval(Duration.ofSeconds(1))
                .until(() -> CLUSTER.client
                        .nodes()
                        .withoutLabel(LabelKeys.PROFILE_PREFIX + "all")
                        .list(new ListOptionsBuilder().withLimit(1L).build())
                        .getItems()
                        .isEmpty());
        Figures.report(at + "new profile to all labelled", Figures.secondsSince(start), "s");
        nodes.profile("none", "{vendors: [amd]}");
        measureIdleChanges(operator, at + "2 profiles, ");

        operator.stop();
        applyProfiles(2);
        operator = startAndAwaitFleet(Build.CURRENT, size, "200 new profiles, ");
        awaitRest();
        operator.stop();
        operator = startAndAwaitFleet(Build.CURRENT, size, "200 profiles, ");
        var usage = new Usage(operator.process().pid());
        measureIdleChanges(operator, at + "200 profiles, ");
        measureRealChanges(size);

        Daemon labeller = CLUSTER.start("labeller", "--node-name", "node-1", "--host-root", root);
        labeller.awaitReady();
        awaitRest();
        long requests = CLUSTER.audit.requestsBesideWatches("operator");
        Thread.sleep(30_000);
        Figures.report(
                at + "operator requests in 30 s at rest",
                (double) (CLUSTER.audit.requestsBesideWatches("operator") - requests),
                "");
        Figures.report(at + "operator peak memory", usage.peakResidentMb(), "MB");
        Figures.report(
                at + "labeller memory, launcher, 8 NVIDIA GPUs",
                new Usage(labeller.process().pid()).residentMb(),
                "MB");
        labeller.stop();
        operator.stop();
    }

    /** A new boot id reaches the ledger, and alters nothing where the Node names none. The first round warms the JVM up. */
    private void measureIdleChanges(Daemon operator, String at) throws Exception {
        var usage = new Usage(operator.process().pid());
        awaitRest();
        double before = 0;
        for (int change = -CHANGES; change < CHANGES; change++) {
            before = change == 0 ? usage.cpuSeconds() : before;
            new JsonPatch()
                    .add("/status/host/bootId", "boot" + change)
                    .applyToStatus(CLUSTER.client, GpuInventory.of("node-2", null));
            Thread.sleep(50);
        }
        Figures.report(
                at + "CPU for a change that alters no result", (usage.cpuSeconds() - before) * 1000 / CHANGES, "ms");
    }

    /** One node loses all its GPUs and gets them back, each time after the operator has come to rest. */
    private void measureRealChanges(int size) throws Exception {
        InventoryStatus sick =
                Probed.of(Probed.sketch("h200", 8).reply("cuInit", 802, "")).status();
        List<Double> times = new ArrayList<>();
        for (int change = 0; change < 10; change++) {
            boolean well = change % 2 == 1;
            long start = System.nanoTime();
            new JsonPatch()
                    .add("/status", well ? kinds.get(0) : sick)
                    .applyToStatus(CLUSTER.client, GpuInventory.of("node-0", null));
            await().pollInterval(Duration.ofMillis(50))
                    .until(() -> nodes.fleet().usableGpuCount() == (well ? size : size - 1) * 8
                            && nodes.labels("node-0").containsKey(LabelKeys.PROFILE_PREFIX + "all") == well);
            times.add(Figures.secondsSince(start));
            awaitRest();
        }
        Figures.report(
                size + " nodes: inventory change to profile labels and fleet, worst of 10",
                Collections.max(times),
                "s");
    }

    private Daemon startAndAwaitFleet(Build build, int size, String circumstance) throws IOException {
        CLUSTER.kubectl("delete", "gpufleets,gpupools", "--all");
        long start = System.nanoTime();
        Daemon operator = CLUSTER.start(
                build.command("operator", "--kubeconfig", CLUSTER.kubeconfig("operator"), "--http-port=0"));
        await().atMost(Duration.ofMinutes(10))
                .pollInterval(Duration.ofMillis(250))
                .ignoreExceptions()
                .until(() -> CLUSTER.client
                                .resources(GpuFleet.class)
                                .withName(GpuFleet.NAME)
                                .get()
                                .getStatus()
                                .usableGpuCount()
                        == size * 8);
        Figures.report(
                size + " nodes: " + circumstance + "operator start to a right fleet", Figures.secondsSince(start), "s");
        return operator;
    }

    private static void awaitRest() throws Exception {
        Path audit = CLUSTER.audit.file();
        for (long length = -1; length != Files.size(audit); Thread.sleep(3000)) {
            length = Files.size(audit);
        }
    }

    private void addNode(int index) {
        InventoryStatus status = kinds.get(index % kinds.size());
        var node = new NodeBuilder(Nodes.node("node-" + index, Map.of(GPU, 8)))
                .editMetadata()
                .addToLabels(InventoryLabels.of(status))
                .endMetadata()
                .editStatus();
        // A real Node's bulk is its list of images.
        IntStream.range(0, 36)
                .forEach(image -> node.addNewImage()
                        .withSizeBytes(1L << 30)
                        .withNames(
                                "example.test/team/image-" + image + "@sha256:" + "0123456789abcdef".repeat(4),
                                "example.test/team/image-" + image + ":v1")
                        .endImage());
        CLUSTER.client.resource(node.endStatus().build()).create();
        new JsonPatch()
                .add("/status", status)
                .applyToStatus(
                        CLUSTER.client,
                        CLUSTER.client
                                .resource(GpuInventory.of("node-" + index, null))
                                .create());
    }

    /** Four of a node's ten hold a GPU. */
    private void addPod(int index) {
        int slot = index % PODS_PER_NODE;
        PodBuilder pod = Nodes.pod("pod-" + index, slot < 4 ? GPU : null, 1)
                .editSpec()
                .withNodeName("node-" + index / PODS_PER_NODE)
                .endSpec();
        IntStream.range(0, 20)
                .forEach(variable -> pod.editSpec()
                        .editFirstContainer()
                        .addNewEnv()
                        .withName("SETTING_" + variable)
                        .withValue("some value of a setting")
                        .endEnv()
                        .endContainer()
                        .endSpec());
        CLUSTER.client.resource(pod.build()).create();
    }

    static void inParallel(int from, int to, IntConsumer action) {
        ExecutorService workers = Executors.newFixedThreadPool(16);
        try {
            IntStream.range(from, to)
                    .mapToObj(index -> CompletableFuture.runAsync(() -> action.accept(index), workers))
                    .toList()
                    .forEach(CompletableFuture::join);
        } finally {
            workers.shutdownNow();
        }
    }
}
