package io.gpuinventory.e2e;

import static org.awaitility.Awaitility.await;

import io.gpuinventory.api.image.GpuImage;
import io.gpuinventory.api.image.GpuImageSpec;
import io.gpuinventory.api.image.GpuImageStatus;
import io.gpuinventory.api.inventory.GpuInventory;
import io.gpuinventory.api.inventory.InventoryStatus;
import io.gpuinventory.cluster.JsonPatch;
import io.gpuinventory.cluster.Resources;
import io.gpuinventory.image.source.Reference;
import io.gpuinventory.scan.ScanReport;
import io.gpuinventory.scan.StoredImage;
import io.gpuinventory.testing.Probed;
import io.gpuinventory.view.PodView;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.concurrent.ConcurrentHashMap;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;

/** The time from creating a pod with a known image to its gate being lifted, among -Dsizes nodes, under the chart's policies. */
class SteerBenchmark {
    @RegisterExtension
    static final ControlPlane CLUSTER = new ControlPlane(
                    "--feature-gates=MutatingAdmissionPolicy=true",
                    "--runtime-config=admissionregistration.k8s.io/v1beta1=true",
                    "--disable-admission-plugins=ServiceAccount")
            .withoutControllers();

    private static final int SIZE = Integer.getInteger("sizes", 5000);
    private static final int SINGLES = 20;
    private static final int BURST = 1000;
    private static final String GPU = "nvidia.com/gpu";
    private static final String IMAGE = "reg.test/app@sha256:" + "ab".repeat(32);

    private final Map<String, Long> releasedAt = new ConcurrentHashMap<>();

    @Test
    void onePodAndThenAThousand() throws Exception {
        new Chart(CLUSTER.kubeconfig("admin")).install("images.discover=true", "images.registries={reg.test}");
        CLUSTER.awaitCrds();
        CLUSTER.kubectl("label", "namespace", "default", GpuImage.STEER_LABEL + "=true");
        addNodesAndTheImage();
        Daemon operator = CLUSTER.startChartsOperator(
                "--discover-images",
                "--image-registries=reg.test",
                "--scan-pod={\"spec\": {\"containers\": [{\"name\": \"scan\"}]}}");
        await().atMost(Duration.ofMinutes(10))
                .pollInterval(Duration.ofSeconds(2))
                .ignoreExceptions()
                .until(() -> new Nodes(CLUSTER).fleet().usableGpuCount() == SIZE * 8
                        && operator.get("/metrics").body().contains("queue_depth{kind=\"condition\"} 0"));

        try (var unused = CLUSTER.client.pods().inNamespace("default").watch(Nodes.watcher(pod -> {
            if (pod.getSpec().getAffinity() != null && !PodView.isHeld(pod.getSpec())) {
                releasedAt.putIfAbsent(pod.getMetadata().getName(), System.nanoTime());
            }
        }))) {
            List<Double> times = new ArrayList<>();
            for (int index = 0; index < SINGLES; index++) {
                String name = "pod-" + index;
                Thread.sleep(500);
                long start = System.nanoTime();
                addPod(index);
                times.add((await().until(() -> releasedAt.get(name), Objects::nonNull) - start) / 1e9);
            }
            Figures.report(
                    SIZE + " nodes: creating a pod to its gate being lifted, median of 20",
                    Figures.percentile(times, 50),
                    "s");
            Figures.report(SIZE + " nodes: the same, worst of 20", Collections.max(times), "s");

            long start = System.nanoTime();
            FleetBenchmark.inParallel(SINGLES, SINGLES + BURST, SteerBenchmark::addPod);
            Figures.report(
                    SIZE + " nodes, 1,000 pods at once: until all are created", Figures.secondsSince(start), "s");
            await().atMost(Duration.ofMinutes(5)).until(() -> releasedAt.size() == SINGLES + BURST);
            Figures.report(
                    SIZE + " nodes, 1,000 pods at once: until all are let go",
                    (Collections.max(releasedAt.values()) - start) / 1e9,
                    "s");
            Figures.report(
                    SIZE + " nodes, steering: operator peak memory",
                    new Usage(operator.process().pid()).peakResidentMb(),
                    "MB");
        }
    }

    private static void addNodesAndTheImage() {
        List<InventoryStatus> kinds = Stream.of("h100", "a100-80gb", "l40s", "t4")
                .map(model -> Probed.of(Probed.sketch(model, 8).nvidiaDriver("580.95.05", 13000))
                        .status())
                .toList();
        FleetBenchmark.inParallel(0, SIZE, index -> {
            CLUSTER.client.resource(Nodes.node("node-" + index, Map.of(GPU, 8))).create();
            new JsonPatch()
                    .add("/status", kinds.get(index % kinds.size()))
                    .applyToStatus(
                            CLUSTER.client,
                            CLUSTER.client
                                    .resource(GpuInventory.of("node-" + index, null))
                                    .create());
        });
        Reference reference = Reference.parse(IMAGE).orElseThrow();
        GpuImage image = Resources.named(new GpuImage(), StoredImage.nameFor(reference));
        image.setSpec(new GpuImageSpec(IMAGE, "default"));
        var report =
                new ScanReport(null, "", reference.digest(), "HasCode", List.of("sm_80", "sm_90"), "12.8", null, null);
        new JsonPatch()
                .add(
                        "/status",
                        report.asAnswer(GpuImageStatus.UNREAD, Instant.now().toString()))
                .applyToStatus(CLUSTER.client, CLUSTER.client.resource(image).create());
    }

    private static void addPod(int index) {
        CLUSTER.client
                .resource(Nodes.pod("pod-" + index, GPU, 1)
                        .editSpec()
                        .editFirstContainer()
                        .withImage(IMAGE)
                        .endContainer()
                        .endSpec()
                        .build())
                .create();
    }
}
