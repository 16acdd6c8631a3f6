package io.gpuinventory.e2e;

import static org.assertj.core.api.Assertions.assertThat;

import io.gpuinventory.testing.DiskHost;
import io.gpuinventory.testing.Probed;
import io.gpuinventory.testing.Shell;
import io.gpuinventory.testing.StandInDriver;
import java.io.IOException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Random;
import java.util.concurrent.LinkedBlockingQueue;
import java.util.concurrent.Semaphore;
import java.util.concurrent.TimeUnit;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.junit.jupiter.api.io.TempDir;

/** The labeller and probe, run by the launcher. */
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
    void probe() throws IOException {
        Figures.largeAmdHost(root);
        List<Double> times = new ArrayList<>();
        for (int run = 0; run < 11; run++) {
            long start = System.nanoTime();
            Shell.Result result = Shell.run(Product.command("probe", "--host-root", root), "");
            times.add(Figures.secondsSince(start));
            assertThat(result.succeeded()).contains("8 of 8 GPUs usable");
        }
        Figures.report("probe, large AMD host, median of 11", Figures.percentile(times, 50), "s");
    }

    @Test
    void atRestAndOnAChange(@TempDir Path nvidiaRoot) throws Exception {
        DiskHost host = Figures.largeAmdHost(root);
        var amd = new Usage(start("amd", root).process().pid());
        var nvidia = new Usage(
                start("nvidia", Figures.nvidiaHost(nvidiaRoot).root()).process().pid());
        Thread.sleep(30_000);
        long requests = CLUSTER.audit.requestsBesideWatches("labeller");
        double amdCpu = amd.cpuSeconds();
        double nvidiaCpu = nvidia.cpuSeconds();
        Thread.sleep(120_000);
        Figures.report("labeller CPU at rest, large AMD host", (amd.cpuSeconds() - amdCpu) / 120 * 1000, "millicores");
        Figures.report(
                "labeller CPU at rest, 8 NVIDIA GPUs, children included",
                (nvidia.cpuSeconds() - nvidiaCpu) / 120 * 1000,
                "millicores");
        Figures.report("labeller memory at rest, launcher, large AMD host", amd.residentMb(), "MB");
        Figures.report("labeller memory at rest, launcher, 8 NVIDIA GPUs", nvidia.residentMb(), "MB");
        Figures.report(
                "labeller requests in 120 s at rest",
                (double) (CLUSTER.audit.requestsBesideWatches("labeller") - requests),
                "");

        var seen = new LinkedBlockingQueue<String>();
        var random = new Random(1);
        List<Double> times = new ArrayList<>();
        try (var unused = CLUSTER.client
                .nodes()
                .withName("amd")
                .watch(Nodes.watcher(
                        node -> seen.add(node.getMetadata().getLabels().get("gpuinventory.io/amd.render-access"))))) {
            assertThat(seen.poll(1, TimeUnit.MINUTES)).isEqualTo("everyone");
            for (int change = 0; change < 40; change++) {
                Thread.sleep(random.nextInt(1000));
                long start = System.nanoTime();
                host.mode("/dev/kfd", change % 2 == 0 ? 0660 : 0666);
                assertThat(seen.poll(1, TimeUnit.MINUTES)).isEqualTo(change % 2 == 0 ? "group" : "everyone");
                times.add(Figures.secondsSince(start));
            }
        }
        Figures.report("host change to label, 95th percentile of 40", Figures.percentile(times, 95), "s");
    }

    /** Each cycle is a change of the host, a probe and a write; NVIDIA children come and go meanwhile. */
    @Test
    void twoThousandCycles() throws Exception {
        var host = new DiskHost(root).with(Probed.sketch("mi300x", 8));
        var driver = new StandInDriver(host).h200(0x20);
        nodes.add("soak");
        var command = new ProcessBuilder(Shell.words(
                "java",
                "@" + Product.HOME + "/conf/common.options",
                "@" + Product.HOME + "/conf/labeller.options",
                "-cp",
                Product.HOME + "/lib/*:target/test-classes:../labeller/target/test-classes",
                FastLabeller.class.getName(),
                CLUSTER.kubeconfig("labeller"),
                "soak",
                root));
        command.environment().put("MALLOC_ARENA_MAX", "1");
        Daemon labeller = CLUSTER.start(command);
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
                    Figures.report("after " + cycle + " cycles: threads", (double) usage.threads(), "");
                    Figures.report("after " + cycle + " cycles: descriptors", (double) usage.descriptors(), "");
                }
            }
        }
        Figures.report("NVIDIA children in those cycles", Collections.frequency(driver.starts(), "nvmlInit"), "");
    }

    private Daemon start(String node, Path hostRoot) {
        nodes.add(node);
        Daemon labeller = CLUSTER.start("labeller", "--node-name", node, "--host-root", hostRoot);
        labeller.awaitReady();
        return labeller;
    }
}
