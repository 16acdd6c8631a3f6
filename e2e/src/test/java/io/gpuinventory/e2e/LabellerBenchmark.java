package io.gpuinventory.e2e;

import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import io.gpuinventory.api.labels.LabelKeys;
import io.gpuinventory.testing.DiskHost;
import io.gpuinventory.testing.Probed;
import io.gpuinventory.testing.RdmaHost;
import io.gpuinventory.testing.Shell;
import io.gpuinventory.testing.StandInDriver;
import java.io.IOException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Collections;
import java.util.HashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Objects;
import java.util.Random;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.Semaphore;
import java.util.concurrent.TimeUnit;
import java.util.stream.IntStream;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

/** The labeller, probe and status, outside a container. */
class LabellerBenchmark {
    @RegisterExtension
    static final ControlPlane CLUSTER = new ControlPlane();

    private final Nodes nodes = new Nodes(CLUSTER);

    @TempDir
    Path root;

    @BeforeAll
    static void install() {
        CLUSTER.installCrds();
    }

    @Test
    void probe(@TempDir Path nvidiaRoot) throws IOException {
        Figures.largeAmdHost(root);
        Figures.nvidiaHost(nvidiaRoot);
        measureCommand("probe, large AMD host", "8 of 8 GPUs usable", "probe", "--host-root", root);
        measureCommand("probe, 8 NVIDIA GPUs", "8 of 8 GPUs usable", "probe", "--host-root", nvidiaRoot);
    }

    @Test
    void status() throws IOException {
        nodes.add("shown", Probed.sketch("h100", 8), Map.of("nvidia.com/gpu", 8));
        measureCommand("status", "GPUs usable", "status", "--kubeconfig", CLUSTER.kubeconfig("admin"));
    }

    private static void measureCommand(String name, String expected, Object... arguments) throws IOException {
        var self = new Usage(ProcessHandle.current().pid());
        var cpu = new Comparison(name + ", CPU, mean of 11", "s");
        var wall = new Comparison(name + ", time, median of 11", "s");
        for (int run = 0; run <= 11; run++) {
            for (Build build : Build.all()) {
                double before = self.childrensCpuSeconds();
                long start = System.nanoTime();
                assertThat(Shell.run(build.command(arguments), "").succeeded()).contains(expected);
                // The first run makes the cache.
                if (run > 0) {
                    wall.add(build, Figures.secondsSince(start));
                    cpu.add(build, self.childrensCpuSeconds() - before);
                }
            }
        }
        cpu.reportMean();
        wall.reportPercentile(50);
    }

    @Test
    void fromTheStartToTheFirstLabel(@TempDir Path nvidiaRoot) throws Exception {
        Figures.largeAmdHost(root);
        Figures.nvidiaHost(nvidiaRoot);
        measureStart("amd", root);
        measureStart("nvidia", nvidiaRoot);
    }

    private void measureStart(String host, Path hostRoot) throws Exception {
        var cpu = new Comparison("start to first label, " + host + ", CPU, mean of 7", "s");
        var wall = new Comparison("start to first label, " + host + ", time, median of 7", "s");
        for (int run = 0; run < 7; run++) {
            for (Build build : Build.all()) {
                String node = build.nodeName("first-" + host + "-" + run);
                nodes.add(node);
                var labelled = new CountDownLatch(1);
                try (var unused = CLUSTER.client.nodes().withName(node).watch(Nodes.watcher(seen -> {
                    if (seen.getMetadata().getLabels().containsKey(LabelKeys.USABLE)) {
                        labelled.countDown();
                    }
                }))) {
                    long start = System.nanoTime();
                    try (Daemon labeller = launch(build, node, hostRoot)) {
                        assertThat(labelled.await(1, TimeUnit.MINUTES)).isTrue();
                        wall.add(build, Figures.secondsSince(start));
                        cpu.add(build, new Usage(labeller.process().pid()).cpuSeconds());
                    }
                }
            }
        }
        cpu.reportMean();
        wall.reportPercentile(50);
    }

    /** The window is three minutes, so that it has the one probe in three that starts libcuda. */
    @Test
    void atRest(@TempDir Path nvidiaRoot) throws Exception {
        record Resting(String host, Build build, Usage usage) {}
        Figures.largeAmdHost(root);
        Figures.nvidiaHost(nvidiaRoot);
        List<Resting> all = new ArrayList<>();
        for (Build build : Build.all()) {
            all.add(new Resting("large AMD host", build, start(build, "amd", root)));
            all.add(new Resting("8 NVIDIA GPUs", build, start(build, "nvidia", nvidiaRoot)));
        }
        Thread.sleep(30_000);
        long requests = CLUSTER.audit.requestsBesideWatches("labeller");
        Map<Resting, Double> before = new HashMap<>();
        for (Resting one : all) {
            before.put(one, one.usage().cpuSeconds());
        }
        Thread.sleep(180_000);
        for (String host : all.stream().map(Resting::host).distinct().toList()) {
            var cpu = new Comparison("labeller CPU at rest, children included, " + host, "millicores");
            var memory = new Comparison("labeller memory at rest, " + host, "MB");
            var privateMemory = new Comparison("of that, private", "MB");
            for (Resting one :
                    all.stream().filter(some -> some.host().equals(host)).toList()) {
                cpu.add(one.build(), (one.usage().cpuSeconds() - before.get(one)) / 180 * 1000);
                memory.add(one.build(), one.usage().residentMb());
                privateMemory.add(one.build(), one.usage().privateMb());
            }
            cpu.reportMean();
            memory.reportMean();
            privateMemory.reportMean();
        }
        Figures.report(
                "labeller requests in 180 s at rest",
                (double) (CLUSTER.audit.requestsBesideWatches("labeller") - requests),
                "");
    }

    /** Three labellers of each kind, since one's CPU at rest varies by as much as the ports add. */
    @Test
    void withRdmaPorts(@TempDir Path withPorts) throws Exception {
        Figures.largeAmdHost(root);
        new RdmaHost(Figures.largeAmdHost(withPorts)).infiniband(32);
        List<Usage> all = IntStream.range(0, 6)
                .mapToObj(index -> start(Build.CURRENT, "rdma-" + index, index % 2 == 0 ? root : withPorts))
                .toList();
        Thread.sleep(30_000);
        double[] used = new double[2];
        for (int index = 0; index < all.size(); index++) {
            used[index % 2] -= all.get(index).cpuSeconds();
        }
        Thread.sleep(180_000);
        for (int index = 0; index < all.size(); index++) {
            used[index % 2] += all.get(index).cpuSeconds();
        }
        Figures.report("labeller CPU at rest with 32 RDMA ports, as a ratio to that without", used[1] / used[0], "");
        Figures.report(
                "its GpuInventory as JSON, with managed fields",
                CLUSTER.kubectl("get", "--raw", "/apis/gpuinventory.io/v1alpha1/gpuinventories/rdma-1")
                                .length()
                        / 1024.0,
                "KiB");
    }

    /** Every build watches the same host, so each change is timed for all at once. */
    @ParameterizedTest
    @EnumSource
    void fromAChangeToTheLabel(HostChange change) throws Exception {
        DiskHost host = Figures.largeAmdHost(root).file("/dev/kmsg", "");
        // A baseline may be older than the reading of the log.
        List<Build> builds = change == HostChange.LOG_LINE ? List.of(Build.CURRENT) : Build.all();
        String node = change.name().toLowerCase(Locale.ROOT).replace('_', '-');
        builds.forEach(build -> start(build, node, root));
        var firstSeen = new ConcurrentHashMap<String, Long>();
        // Apart, since the end of a logged fault is held back on purpose.
        List<Comparison> times = List.of(
                new Comparison("change to label, " + node + ", made, worst of " + change.rounds(), "s"),
                new Comparison("change to label, " + node + ", undone, worst of " + change.rounds(), "s"));
        var random = new Random(1);
        try (var unused = CLUSTER.client
                .nodes()
                .watch(Nodes.watcher(
                        seen -> firstSeen.putIfAbsent(seen.getMetadata().getName(), System.nanoTime())))) {
            for (int step = 0; step < 2 * change.rounds(); step++) {
                Thread.sleep(1500 + random.nextInt(1000));
                firstSeen.clear();
                long start = System.nanoTime();
                change.toggle(host, step);
                for (Build build : builds) {
                    long seen = await().until(() -> firstSeen.get(build.nodeName(node)), Objects::nonNull);
                    times.get(step % 2).add(build, (seen - start) / 1e9);
                }
            }
        }
        for (Comparison figure : times) {
            figure.reportPercentile(100);
        }
    }

    /**
     * Each cycle is a change of the host, a probe and a write; NVIDIA children come and go meanwhile. The native binary's
     * clock cannot be made to run faster, so there a cycle takes a second.
     */
    @Test
    void twoThousandCycles() throws Exception {
        var host = new DiskHost(root).with(Probed.sketch("mi300x", 8));
        var driver = new StandInDriver(host).h200(0x20);
        nodes.add("soak");
        Daemon labeller = Product.NATIVE ? launch(Build.CURRENT, "soak", root) : launchWithAFastClock("soak");
        nodes.awaitLabel("soak", "cuda.ready", "true");
        var usage = new Usage(labeller.process().pid());
        var changed = new Semaphore(0);
        try (var unused = CLUSTER.client.nodes().withName("soak").watch(Nodes.watcher(node -> changed.release()))) {
            changed.acquire();
            for (int cycle = 1; cycle <= 2000; cycle++) {
                host.mode("/dev/kfd", cycle % 2 == 1 ? 0660 : 0666);
                assertThat(changed.tryAcquire(1, TimeUnit.MINUTES)).isTrue();
                if (cycle % 500 == 0) {
                    Figures.report("after " + cycle + " cycles: memory", usage.residentMb(), "MB");
                    Figures.report("after " + cycle + " cycles: private", usage.privateMb(), "MB");
                    Figures.report("after " + cycle + " cycles: threads", (double) usage.threads(), "");
                    Figures.report("after " + cycle + " cycles: descriptors", (double) usage.descriptors(), "");
                }
            }
        }
        Figures.report("NVIDIA children in those cycles", Collections.frequency(driver.starts(), "nvmlInit"), "");
    }

    private Daemon launchWithAFastClock(String node) {
        var command = new ProcessBuilder(Shell.words(
                "java",
                "@" + Product.HOME + "/conf/common.options",
                "@" + Product.HOME + "/conf/labeller.options",
                "-cp",
                Product.HOME + "/lib/*:target/test-classes:../labeller/target/test-classes",
                FastLabeller.class.getName(),
                CLUSTER.kubeconfig("labeller"),
                node,
                root));
        command.environment().put("MALLOC_ARENA_MAX", "1");
        return CLUSTER.start(command);
    }

    private Usage start(Build build, String node, Path hostRoot) {
        nodes.add(build.nodeName(node));
        Daemon labeller = launch(build, build.nodeName(node), hostRoot);
        labeller.awaitReady();
        return new Usage(labeller.process().pid());
    }

    private static Daemon launch(Build build, String node, Path hostRoot) {
        return CLUSTER.start(build.command(
                "labeller",
                "--kubeconfig",
                CLUSTER.kubeconfig("labeller"),
                "--http-port=0",
                "--node-name",
                node,
                "--host-root",
                hostRoot));
    }
}
