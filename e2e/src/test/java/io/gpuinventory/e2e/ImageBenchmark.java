package io.gpuinventory.e2e;

import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import io.gpuinventory.api.arch.MemorySize;
import io.gpuinventory.api.labels.LabelKeys;
import io.gpuinventory.testing.DiskHost;
import io.gpuinventory.testing.Shell;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.Objects;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.TimeUnit;
import java.util.stream.Stream;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** The labeller in the image, on a real kubelet of this machine. */
class ImageBenchmark {
    @RegisterExtension
    static final RealNode NODE = new RealNode();

    @ParameterizedTest
    @ValueSource(strings = {"8 NVIDIA GPUs", "large AMD host"})
    void startAndMemory(String kind, @TempDir Path root) throws Exception {
        DiskHost host = kind.contains("AMD") ? Figures.largeAmdHost(root) : Figures.nvidiaHost(root);
        String hostRoot = NODE.upload(host);
        var time = new Comparison("start to first label, image, " + kind + ", median of 7", "s");
        var cpu = new Comparison("CPU to first label, image, " + kind + ", median of 7", "s");
        var resident = new Comparison("labeller memory at rest, image, " + kind, "MB");
        var unshared = new Comparison("labeller private memory at rest, image, " + kind, "MB");
        var peak = new Comparison("labeller pod's peak by its cgroup, " + kind, "MiB");
        for (Build build : Build.values()) {
            String image = System.getenv(build == Build.CURRENT ? "E2E_IMAGE" : "E2E_BASELINE_IMAGE");
            if (image == null) {
                continue;
            }
            NODE.installImage(image, "labeller.hostRoot=" + hostRoot, "operator.replicas=0");
            for (int run = 0; run < 7; run++) {
                Start start = restart();
                time.add(build, start.seconds());
                cpu.add(build, start.cpuSeconds());
            }
            Thread.sleep(70_000);
            var usage = new Usage(labeller().pid());
            resident.add(build, usage.residentMb());
            unshared.add(build, usage.privateMb());
            peak.add(build, cgroupPeakMib());
            NODE.uninstall();
            Shell.run(Product.command("prune", "--kubeconfig", NODE.kubeconfig), "")
                    .succeeded();
            NODE.kubectl("delete", "gpuinventory", "--all");
        }
        for (Comparison figure : List.of(time, cpu, resident, unshared, peak)) {
            figure.reportPercentile(50);
        }
    }

    private static double cgroupPeakMib() {
        String peak = NODE.kubectl(
                "exec",
                "daemonset/gpu-inventory-labeller",
                "--",
                "sh",
                "-c",
                "cat /sys/fs/cgroup/memory.peak 2>/dev/null || cat /sys/fs/cgroup/memory/memory.max_usage_in_bytes");
        return Double.parseDouble(peak.strip()) / MemorySize.MIB;
    }

    private record Start(double seconds, double cpuSeconds) {}

    /** From the start of the container's process, by the kernel's clock, until a watch shows the label. */
    private static Start restart() throws Exception {
        ProcessHandle old = labeller();
        Daemon.signal("STOP", old.pid());
        NODE.kubectl("label", "node", NODE.name, "gpuinventory.io/arch-");
        var labelled = new CompletableFuture<Double>();
        try (var unused = NODE.client.nodes().watch(Nodes.watcher(node -> {
            if (node.getMetadata().getLabels().containsKey(LabelKeys.ARCH)) {
                labelled.complete(Double.parseDouble(read("/proc/uptime").split(" ")[0]));
            }
        }))) {
            NODE.client.pods().inNamespace(Chart.NAMESPACE).withGracePeriod(1).delete();
            // Found before it labels, so that its CPU can be read at that moment.
            long pid = await().pollInterval(Duration.ofMillis(50))
                    .until(
                            () -> labellers()
                                    .filter(process -> !process.equals(old))
                                    .findFirst(),
                            Optional::isPresent)
                    .orElseThrow()
                    .pid();
            double uptime = labelled.get(2, TimeUnit.MINUTES);
            double cpu = new Usage(pid).cpuSeconds();
            assertThat(await().until(() -> labeller().pid(), found -> found != old.pid()))
                    .isEqualTo(pid);
            String[] stat =
                    read("/proc/" + pid + "/stat").replaceFirst("^.*\\) ", "").split(" ");
            return new Start(uptime - Long.parseLong(stat[19]) / 100.0, cpu);
        }
    }

    private static Stream<ProcessHandle> labellers() {
        return ProcessHandle.allProcesses()
                .filter(process -> process.info().commandLine().orElse("").contains("cli.Main labeller"));
    }

    /** By its container's id, so that no other process can be taken for it. */
    private static ProcessHandle labeller() {
        return await().ignoreExceptions()
                .until(
                        () -> {
                            String container = NODE.client
                                    .pods()
                                    .inNamespace(Chart.NAMESPACE)
                                    .list()
                                    .getItems()
                                    .get(0)
                                    .getStatus()
                                    .getContainerStatuses()
                                    .get(0)
                                    .getContainerID()
                                    .replaceFirst(".*//", "");
                            return labellers()
                                    .filter(process -> read("/proc/" + process.pid() + "/cgroup")
                                            .contains(container))
                                    .findFirst()
                                    .orElseThrow();
                        },
                        Objects::nonNull);
    }

    private static String read(String path) {
        try {
            return Files.readString(Path.of(path));
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }
}
