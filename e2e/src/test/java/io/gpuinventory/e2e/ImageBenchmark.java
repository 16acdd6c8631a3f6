package io.gpuinventory.e2e;

import static org.awaitility.Awaitility.await;

import io.gpuinventory.api.arch.MemorySize;
import io.gpuinventory.api.labels.LabelKeys;
import io.gpuinventory.testing.DiskHost;
import io.gpuinventory.testing.Shell;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.TimeUnit;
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
        NODE.install(
                "labeller.hostRoot=" + NODE.upload(host),
                "operator.replicas=0",
                "labeller.podAnnotations.host=" + kind);
        List<Double> starts = new ArrayList<>();
        for (int run = 0; run < 3; run++) {
            starts.add(secondsFromStartToLabels());
        }
        Figures.report("start to first label, image, " + kind + ", median of 3", Figures.percentile(starts, 50), "s");

        Thread.sleep(70_000);
        Figures.report(
                "labeller memory at rest, image, " + kind, new Usage(labeller().pid()).residentMb(), "MB");
        String peak = NODE.kubectl(
                "exec",
                "daemonset/gpu-inventory-labeller",
                "--",
                "sh",
                "-c",
                "cat /sys/fs/cgroup/memory.peak 2>/dev/null || cat /sys/fs/cgroup/memory/memory.max_usage_in_bytes");
        Figures.report(
                "labeller pod's peak by its cgroup, " + kind, Double.parseDouble(peak.strip()) / MemorySize.MIB, "MiB");
        NODE.uninstall();
        Shell.run(Product.command("prune", "--kubeconfig", NODE.kubeconfig), "").succeeded();
        NODE.kubectl("delete", "gpuinventory", "--all");
    }

    /** From the start of the container's process, by the kernel's clock, until a watch shows the label. */
    private static double secondsFromStartToLabels() throws Exception {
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
            double uptime = labelled.get(2, TimeUnit.MINUTES);
            return uptime
                    - Long.parseLong(read("/proc/" + labeller().pid() + "/stat")
                                    .replaceFirst("^.*\\) ", "")
                                    .split(" ")[19])
                            / 100.0;
        }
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
                            return ProcessHandle.allProcesses()
                                    .filter(process -> process.info()
                                                    .commandLine()
                                                    .orElse("")
                                                    .contains("cli.Main labeller")
                                            && read("/proc/" + process.pid() + "/cgroup")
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
