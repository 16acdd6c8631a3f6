package io.gpuinventory.terminal;

import static java.util.Objects.requireNonNull;
import static java.util.Objects.requireNonNullElse;
import static java.util.stream.Collectors.joining;

import io.gpuinventory.api.PlainText;
import io.gpuinventory.api.arch.MemorySize;
import io.gpuinventory.api.inventory.AmdSoftware;
import io.gpuinventory.api.inventory.Candidates;
import io.gpuinventory.api.inventory.CudaToolkit;
import io.gpuinventory.api.inventory.Finding;
import io.gpuinventory.api.inventory.Gpu;
import io.gpuinventory.api.inventory.Host;
import io.gpuinventory.api.inventory.InventoryStatus;
import io.gpuinventory.api.inventory.NodeState;
import io.gpuinventory.api.inventory.Rdma;
import io.gpuinventory.api.inventory.RdmaFabric;
import io.gpuinventory.terminal.Screen.Tone;
import java.math.BigDecimal;
import java.math.RoundingMode;
import java.time.Instant;
import java.util.LinkedHashMap;
import java.util.Map;
import java.util.Optional;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** The parts of an inventory that probe and status both print. */
public record InventoryReport(Screen screen, InventoryStatus status) {
    public void printHeadline(String nodeName) {
        NodeState state = NodeState.of(status);
        Candidates candidates = Candidates.of(status);
        screen.line(
                Tone.STRONG.of(nodeName),
                Screen.Span.of(state),
                switch (state) {
                    case NO_GPU -> "There is no GPU from NVIDIA or AMD.";
                    case RESERVED -> "Every GPU is set aside.";
                    default -> status.gpus().isEmpty() ? "Cannot tell whether there are GPUs." : candidates.tally();
                });
    }

    public Screen.Span usable(Gpu gpu) {
        String why = status.cause(gpu).map(finding -> ": " + finding.reason()).orElse("");
        return switch (gpu.verdict()) {
            case TRUE -> Tone.GOOD.of("yes");
            case FALSE -> Tone.BAD.of("no" + why);
            case UNKNOWN -> Tone.WARY.of("unknown" + why);
        };
    }

    public void printRdma() {
        Rdma rdma = status.rdma();
        if (rdma == null) {
            return;
        }
        screen.line();
        screen.line(
                Tone.STRONG.of("RDMA"),
                status.rdmaFabric().map(RdmaFabric::describe).orElse("no port has been active"),
                Boolean.TRUE.equals(rdma.peerMemory()) ? "with a peer-memory module" : "");
        screen.table(
                "PORT DEVICE KIND STATE GB/S FABRIC",
                rdma.ports().stream()
                        .map(port -> Screen.row(
                                port.id(),
                                port.device(),
                                port.kind(),
                                (rdma.inFabric(port) && port.degraded() ? Tone.BAD : Tone.PLAIN).of(port.state()),
                                port.active() && port.degraded()
                                        ? port.rate() + " of " + port.usualRate()
                                        : port.rate(),
                                rdma.inFabric(port) ? "yes" : "no"))
                        .toList());
    }

    /** @param more further lines, by their topic */
    public void printSoftware(Map<String, String> more) {
        var lines = new LinkedHashMap<String, String>();
        Optional.ofNullable(status.nvidia())
                .ifPresent(nvidia -> lines.put(
                        "NVIDIA",
                        list(
                                phrase("driver %s", nvidia.driverVersion()),
                                phrase("CUDA up to %s", nvidia.cudaVersion()),
                                nvidia.toolkits().stream()
                                        .filter(CudaToolkit::selected)
                                        .findFirst()
                                        .map(toolkit -> "toolkit " + requireNonNullElse(toolkit.version(), "") + " in "
                                                + toolkit.path()))));
        Optional.ofNullable(status.amd())
                .ifPresent(amd -> lines.put(
                        "AMD",
                        list(
                                phrase("driver %s", amd.driverVersion()),
                                Optional.of(
                                        amd.hostRocm() == null
                                                ? "no ROCm on the host"
                                                : "ROCm "
                                                        + requireNonNullElse(
                                                                amd.hostRocm().version(), "") + " in "
                                                        + amd.hostRocm().libraryDir()),
                                phrase(
                                        "devices open to %s",
                                        AmdSoftware.GROUP.equals(amd.renderAccess())
                                                ? "group "
                                                        + amd.renderGids().stream()
                                                                .map(String::valueOf)
                                                                .collect(joining(" and "))
                                                : amd.renderAccess()))));
        Host host = requireNonNullElse(status.host(), Host.UNKNOWN);
        lines.put(
                "Host",
                list(
                        Optional.ofNullable(host.logicalCores()).map(cores -> PlainText.count(cores, "core")),
                        Optional.ofNullable(host.memoryBytes()).map(bytes -> gib(bytes) + " RAM"),
                        Optional.of(String.join(" ", host.simd()))));
        lines.putAll(more);
        lines.values().removeIf(String::isEmpty);
        if (!lines.isEmpty()) {
            screen.line();
        }
        lines.forEach((topic, text) ->
                screen.line(new Screen.Span(topic + " ".repeat(6 - topic.length()), Tone.FAINT), text));
    }

    /** @param now null where it is not known since when anything has been so */
    public void print(Finding finding, @Nullable Instant now) {
        Tone tone = finding.severity().equals(Finding.ERROR) ? Tone.BAD : finding.troubling() ? Tone.WARY : Tone.NOTE;
        boolean all = status.gpus().size() > 2
                && finding.gpuIds().size() == status.gpus().size();
        String where = finding.gpuIds().isEmpty()
                ? "the host"
                : all
                        ? "all GPUs"
                        : finding.gpuIds().stream()
                                .map(InventoryReport::shortId)
                                .collect(joining(", "));
        screen.line();
        screen.line(
                tone.of(finding.severity()),
                Tone.STRONG.of(finding.reason()),
                "on " + where
                        + finding.began()
                                .filter(began -> now != null)
                                .map(began -> ", for " + Ages.of(began, requireNonNull(now)) + " (since " + began + ")")
                                .orElse(""));
        Optional.ofNullable(finding.message()).ifPresent(screen::paragraph);
        if (finding.troubling() && finding.gpuIds().size() == 1) {
            status.gpus().stream()
                    .filter(gpu -> finding.gpuIds().contains(gpu.id()) && (gpu.serial() != null || gpu.slot() != null))
                    .forEach(gpu -> screen.paragraph("The card: "
                            + list(
                                    phrase("serial %s", gpu.serial()),
                                    phrase("slot %s", gpu.slot()),
                                    Optional.ofNullable(gpu.uuid()))
                            + "."));
        }
        Optional.ofNullable(finding.remedy()).ifPresent(screen::remedy);
    }

    public static String product(Gpu gpu) {
        return gpu.product() != null ? gpu.product() : gpu.vendor() + " " + requireNonNullElse(gpu.deviceId(), "GPU");
    }

    public static String shortId(String id) {
        return id.replaceFirst("^(pci|uuid):", "");
    }

    public static String gib(long bytes) {
        return BigDecimal.valueOf(bytes).divide(BigDecimal.valueOf(MemorySize.GIB), 1, RoundingMode.HALF_UP) + " GiB";
    }

    private static Optional<String> phrase(String pattern, @Nullable String value) {
        return Optional.ofNullable(value).map(known -> pattern.replace("%s", known));
    }

    private static String list(Optional<String> first, Optional<String> second, Optional<String> third) {
        return Stream.of(first, second, third)
                .flatMap(Optional::stream)
                .filter(part -> !part.isEmpty())
                .collect(joining(", "));
    }
}
