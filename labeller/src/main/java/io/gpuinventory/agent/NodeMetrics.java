package io.gpuinventory.agent;

import static java.util.Objects.requireNonNullElse;
import static java.util.stream.Collectors.counting;
import static java.util.stream.Collectors.groupingBy;

import io.gpuinventory.api.inventory.Finding;
import io.gpuinventory.api.inventory.Gpu;
import io.gpuinventory.api.inventory.InventoryStatus;
import io.gpuinventory.api.inventory.Rdma;
import io.gpuinventory.api.inventory.RdmaPort;
import io.gpuinventory.api.inventory.Reason;
import io.gpuinventory.api.inventory.Vendor;
import io.gpuinventory.api.inventory.Verdict;
import io.gpuinventory.cluster.Metrics;
import io.gpuinventory.facts.Facts;
import io.gpuinventory.facts.VendorFacts;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.ConcurrentHashMap;
import org.jspecify.annotations.Nullable;

/** What the labeller tells Prometheus. Free memory and timings are here and not in the inventory, which must rest. */
final class NodeMetrics {
    private record Runs(long count, long failures, double lastSeconds) {}

    private record Latest(InventoryStatus status, Map<String, Long> freeBytes) {}

    private final String node;
    private final Map<Vendor, Runs> probes = new ConcurrentHashMap<>();
    private volatile @Nullable Latest latest;

    NodeMetrics(String node) {
        this.node = node;
    }

    void probed(VendorFacts facts, Duration time) {
        probes.merge(
                facts.vendor(),
                new Runs(1, facts.shows(Reason.PROBE_FAILED) ? 1 : 0, time.toNanos() / 1e9),
                (before, now) -> new Runs(before.count() + 1, before.failures() + now.failures(), now.lastSeconds()));
    }

    void assessed(InventoryStatus status, Facts facts) {
        latest = new Latest(status, facts.freeBytes());
    }

    void report(Metrics metrics) {
        probes.forEach((vendor, runs) -> {
            String[] labels = {"node", node, "vendor", vendor.id()};
            metrics.counter("probes", "Probes of a vendor's GPUs.", (double) runs.count(), labels);
            metrics.counter(
                    "probe_failures",
                    "Probes that crashed, timed out or met a malformed file.",
                    (double) runs.failures(),
                    labels);
            metrics.gauge("probe_duration_seconds", "How long the last probe took.", runs.lastSeconds(), labels);
        });
        Optional.ofNullable(latest).ifPresent(known -> report(metrics, known.status(), known.freeBytes()));
    }

    private void report(Metrics metrics, InventoryStatus status, Map<String, Long> freeBytes) {
        for (Gpu gpu : status.gpus()) {
            metrics.gauge(
                    "gpu_usable",
                    "1 if the GPU is usable; else 0, with the verdict and the reason.",
                    gpu.verdict() == Verdict.TRUE ? 1 : 0,
                    "node",
                    node,
                    "gpu",
                    gpu.id(),
                    "vendor",
                    gpu.vendor(),
                    "product",
                    requireNonNullElse(gpu.product(), ""),
                    "arch",
                    requireNonNullElse(gpu.arch(), ""),
                    "verdict",
                    gpu.verdict().label(),
                    "reason",
                    status.cause(gpu).map(Finding::reason).orElse(""));
            metrics.gauge(
                    "gpu_healthy",
                    "1 if the GPU is usable and has no health warning.",
                    gpu.verdict() == Verdict.TRUE
                                    && status.findingsOf(gpu).stream().noneMatch(Finding::warnsOfHealth)
                            ? 1
                            : 0,
                    "node",
                    node,
                    "gpu",
                    gpu.id());
            metrics.info(
                    "gpu",
                    "Which card the GPU is, and what drives it.",
                    "node",
                    node,
                    "gpu",
                    gpu.id(),
                    "vendor",
                    gpu.vendor(),
                    "product",
                    requireNonNullElse(gpu.product(), ""),
                    "uuid",
                    requireNonNullElse(gpu.uuid(), ""),
                    "serial",
                    requireNonNullElse(gpu.serial(), ""),
                    "slot",
                    requireNonNullElse(gpu.slot(), ""),
                    "vbios",
                    requireNonNullElse(gpu.vbios(), ""),
                    "driver",
                    Vendor.of(gpu.vendor()).flatMap(status::driverVersion).orElse(""));
            metrics.gauge(
                    "gpu_memory_total_bytes",
                    "Memory of the whole GPU.",
                    gpu.memory() == null ? null : gpu.memory().totalBytes(),
                    "node",
                    node,
                    "gpu",
                    gpu.id());
            metrics.gauge(
                    "gpu_memory_free_bytes",
                    "Free memory at the last probe.",
                    freeBytes.get(gpu.id()),
                    "node",
                    node,
                    "gpu",
                    gpu.id());
        }
        Optional.ofNullable(status.rdma()).ifPresent(rdma -> report(metrics, rdma));
        status.findings().stream()
                .collect(groupingBy(finding -> List.of(finding.reason(), finding.severity()), counting()))
                .forEach((kind, count) -> metrics.gauge(
                        "findings",
                        "Findings in the node's inventory.",
                        count,
                        "node",
                        node,
                        "reason",
                        kind.get(0),
                        "severity",
                        kind.get(1)));
    }

    private void report(Metrics metrics, Rdma rdma) {
        for (RdmaPort port : rdma.ports()) {
            String[] labels = {
                "node",
                node,
                "port",
                port.id(),
                "device",
                port.device(),
                "kind",
                String.valueOf(port.kind()),
                "fabric",
                Boolean.toString(rdma.inFabric(port))
            };
            metrics.gauge(
                    "rdma_port_active",
                    "1 if the RDMA port is active.",
                    RdmaPort.UNKNOWN.equals(port.state()) ? null : Integer.valueOf(port.active() ? 1 : 0),
                    labels);
            metrics.gauge("rdma_port_gbps", "The rate of an active RDMA port, in Gb/s.", port.rate(), labels);
        }
    }
}
