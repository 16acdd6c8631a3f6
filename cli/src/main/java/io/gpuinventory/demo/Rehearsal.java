package io.gpuinventory.demo;

import io.fabric8.kubernetes.client.KubernetesClient;
import io.gpuinventory.api.labels.LabelKeys;
import io.gpuinventory.cluster.JsonPatch;
import io.gpuinventory.host.FileInfo;
import io.gpuinventory.plan.Catalogue;
import io.gpuinventory.plan.Sketch;
import io.gpuinventory.terminal.Shutdown;
import io.gpuinventory.time.Deadline;
import io.gpuinventory.time.Ticker;
import java.io.IOException;
import java.net.ServerSocket;
import java.net.URI;
import java.net.http.HttpClient;
import java.net.http.HttpRequest;
import java.net.http.HttpResponse;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.concurrent.TimeUnit;
import org.slf4j.LoggerFactory;

/**
 * Runs a labeller once through its usual work while the image is built, so that its JVM can record an AOT cache.
 * Arguments: the launcher, and the cache to write.
 */
public final class Rehearsal {
    private static final Duration PATIENCE = Duration.ofMinutes(10);

    private Rehearsal() {}

    public static void main(String[] args) throws IOException, InterruptedException {
        // The API server's threads would keep a rehearsal that has failed from ending.
        Thread.currentThread().setUncaughtExceptionHandler((thread, failure) -> {
            LoggerFactory.getLogger(Rehearsal.class).error("the rehearsal failed", failure);
            Shutdown.exit(1);
        });
        Sketch machine = new Sketch()
                .add(Catalogue.named("rtx-5090"), 1)
                .add(Catalogue.named("mi300x"), 2)
                .nvidiaDriver("580.95.05", 13000)
                .renderGroup(109)
                // The library does not load, but the child starts.
                .file("/usr/lib64/libnvidia-ml.so.1", "")
                .file("/proc/cpuinfo", "processor : 0\nflags : avx2\n")
                .file("/proc/meminfo", "MemTotal: 1024 kB\n")
                .file("/proc/uptime", "1000.0 0.0\n")
                .file("/dev/kmsg", "");
        Path hostRoot = onDisk(machine);
        int port = freePort();
        try (var cluster = new EmbeddedCluster(true)) {
            KubernetesClient client = cluster.client();
            client.resource(new SampleNode("rehearsal", machine, Map.of("amd.com/gpu", 2), List.of()).node())
                    .create();
            var command = new ProcessBuilder(
                            args[0],
                            "labeller",
                            "--node-name=rehearsal",
                            "--http-port=" + port,
                            "--host-root=" + hostRoot)
                    .inheritIO();
            command.environment()
                    .putAll(Map.of(
                            "KUBERNETES_MASTER",
                            client.getMasterUrl().toString(),
                            "KUBERNETES_CERTS_CA_FILE",
                            cluster.certificateFile(),
                            "KUBERNETES_AUTH_TOKEN",
                            "rehearsal",
                            // Cached adapters are machine code for this processor, and would crash on an older one.
                            "GPU_INVENTORY_JAVA_OPTS",
                            "-XX:AOTCacheOutput=" + args[1]
                                    + " -XX:+UnlockDiagnosticVMOptions -XX:-AOTAdapterCaching -XX:-AOTRecordTraining"
                                    // It would warn of each of the hundreds of classes that it leaves out.
                                    + " -Xlog:aot*=error:stderr"));
            Process labeller = command.start();
            try {
                awaitLabels(client, labeller);
                new JsonPatch().labels(Map.of(LabelKeys.USABLE, ""), Map.of()).applyToNode(client, "rehearsal");
                awaitLabels(client, labeller);
                for (String path : List.of("/healthz", "/readyz", "/metrics")) {
                    HttpClient.newHttpClient()
                            .send(
                                    HttpRequest.newBuilder(URI.create("http://localhost:" + port + path))
                                            .build(),
                                    HttpResponse.BodyHandlers.discarding());
                }
            } finally {
                labeller.destroy();
                labeller.waitFor();
            }
        }
        Shutdown.exit(Files.exists(Path.of(args[1])) ? 0 : 1);
    }

    private static Path onDisk(Sketch machine) throws IOException {
        Path root = Files.createTempDirectory("rehearsal");
        for (FileInfo entry : machine.files().infos().values()) {
            if (!entry.directory()) {
                Path file = Path.of(root + entry.realPath());
                Files.createDirectories(file.getParent());
                Files.writeString(file, machine.files().texts().getOrDefault(entry.realPath(), ""));
                Files.setAttribute(file, "unix:mode", entry.mode());
            }
        }
        return root;
    }

    private static int freePort() throws IOException {
        try (var socket = new ServerSocket(0)) {
            return socket.getLocalPort();
        }
    }

    private static void awaitLabels(KubernetesClient client, Process labeller) throws InterruptedException {
        Deadline limit = Ticker.SYSTEM.in(PATIENCE);
        while (!client.nodes()
                .withName("rehearsal")
                .require()
                .getMetadata()
                .getLabels()
                .containsKey(LabelKeys.USABLE)) {
            if (labeller.waitFor(200, TimeUnit.MILLISECONDS) || limit.passed()) {
                throw new IllegalStateException("the labeller did not label its Node: see its output above");
            }
        }
    }
}
