package io.gpuinventory.demo;

import io.fabric8.kubernetes.client.KubernetesClient;
import io.gpuinventory.api.labels.LabelKeys;
import io.gpuinventory.capture.Capture;
import io.gpuinventory.cluster.JsonPatch;
import io.gpuinventory.plan.Catalogue;
import io.gpuinventory.plan.Sketch;
import io.gpuinventory.terminal.Documents;
import io.gpuinventory.terminal.Shutdown;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.concurrent.TimeUnit;

/**
 * Runs a labeller once through its usual work while the image is built, so that its JVM can record an AOT cache.
 * Arguments: the launcher, and the cache to write.
 */
public final class Rehearsal {
    private static final Duration PATIENCE = Duration.ofMinutes(10);

    private Rehearsal() {}

    public static void main(String[] args) throws IOException, InterruptedException {
        Sketch machine = new Sketch()
                .add(Catalogue.named("rtx-5090"), 1)
                .add(Catalogue.named("mi300x"), 2)
                .nvidiaDriver("580.95.05", 13000)
                .renderGroup(109);
        Path capture = Files.writeString(
                Files.createTempFile("rehearsal", ".json"),
                Documents.json(Capture.take(machine.machine(), null, Map.of())));
        try (var cluster = new EmbeddedCluster(true)) {
            KubernetesClient client = cluster.client();
            client.resource(new SampleNode("rehearsal", machine, Map.of("amd.com/gpu", 2), List.of()).node())
                    .create();
            var command = new ProcessBuilder(
                            args[0], "labeller", "--node-name=rehearsal", "--http-port=0", "--from-capture=" + capture)
                    .inheritIO();
            command.environment()
                    .putAll(Map.of(
                            "KUBERNETES_MASTER",
                            client.getMasterUrl().toString(),
                            "KUBERNETES_TRUST_CERTIFICATES",
                            "true",
                            // Cached adapters are machine code for this processor, and would crash on an older one.
                            "GPU_INVENTORY_JAVA_OPTS",
                            "-XX:AOTCacheOutput=" + args[1]
                                    + " -XX:+UnlockDiagnosticVMOptions -XX:-AOTAdapterCaching -XX:-AOTRecordTraining"
                                    // It would warn of each of the hundreds of classes that it leaves out.
                                    + " -Xlog:aot*=error:stderr"));
            Process labeller = command.start();
            try {
                awaitLabels(client);
                new JsonPatch().labels(Map.of(LabelKeys.ARCH, ""), Map.of()).applyToNode(client, "rehearsal");
                awaitLabels(client);
            } finally {
                labeller.destroy();
                labeller.waitFor();
            }
        }
        Shutdown.exit(Files.exists(Path.of(args[1])) ? 0 : 1);
    }

    private static void awaitLabels(KubernetesClient client) {
        client.nodes()
                .withName("rehearsal")
                .waitUntilCondition(
                        node -> node.getMetadata().getLabels().containsKey(LabelKeys.ARCH),
                        PATIENCE.toSeconds(),
                        TimeUnit.SECONDS);
    }
}
