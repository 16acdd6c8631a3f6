package io.gpuinventory.assess;

import static java.util.Objects.requireNonNullElse;
import static java.util.stream.Collectors.toCollection;

import io.gpuinventory.api.PlainText;
import io.gpuinventory.api.inventory.Finding;
import io.gpuinventory.api.inventory.Gpu;
import io.gpuinventory.api.inventory.HistoryEntry;
import io.gpuinventory.api.inventory.InventoryStatus;
import io.gpuinventory.api.inventory.Vendor;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.Function;
import java.util.stream.Stream;

/** Notes each Error and Warning that begins or ends, each card that is replaced, and each change of a driver. */
final class History {
    static final int MAX_ENTRIES = 20;
    private static final int MAX_MESSAGE = 100;

    /** @param gpu empty for the host */
    private record Key(String reason, String gpu) {}

    private History() {}

    static InventoryStatus addTo(InventoryStatus status, InventoryStatus previous, String now) {
        List<HistoryEntry> history = new ArrayList<>(previous.history());
        history.addAll(missing(
                previous,
                status,
                finding -> new HistoryEntry(
                        now, HistoryEntry.ENDED, finding.reason(), finding.severity(), List.of(), null)));
        for (Vendor vendor : Vendor.values()) {
            history.addAll(replacements(previous.gpusOf(vendor), status.gpusOf(vendor), now));
            previous.driverVersion(vendor)
                    .ifPresent(old -> status.driverVersion(vendor)
                            .filter(version -> !version.equals(old))
                            .ifPresent(version -> history.add(change(
                                    HistoryEntry.DRIVER_CHANGED,
                                    status.gpusOf(vendor),
                                    "The " + vendor.module() + " driver went from " + old + " to " + version + ".",
                                    now))));
        }
        history.addAll(missing(
                status,
                previous,
                finding -> new HistoryEntry(
                        requireNonNullElse(finding.since(), now),
                        HistoryEntry.BEGAN,
                        finding.reason(),
                        finding.severity(),
                        List.of(),
                        PlainText.line(requireNonNullElse(finding.message(), ""), MAX_MESSAGE))));
        return new InventoryStatus(
                status.summary(),
                status.gpus(),
                status.nvidia(),
                status.amd(),
                status.advertised(),
                status.host(),
                status.findings(),
                status.graceUntil(),
                status.conditions(),
                history.subList(Math.max(0, history.size() - MAX_ENTRIES), history.size()),
                status.kernelLog(),
                status.rdma());
    }

    private static List<HistoryEntry> replacements(List<Gpu> before, List<Gpu> after, String now) {
        var matcher = new GpuMatcher(after, before);
        return after.stream()
                .flatMap(gpu -> matcher.replacedBy(gpu).stream()
                        .map(old -> change(
                                HistoryEntry.CARD_REPLACED,
                                List.of(gpu),
                                "It replaced the card " + old.card().orElse("with the device id " + old.deviceId())
                                        + ".",
                                now)))
                .toList();
    }

    private static HistoryEntry change(String change, List<Gpu> gpus, String message, String now) {
        return about(
                new HistoryEntry(now, change, change, Finding.INFO, List.of(), PlainText.line(message, MAX_MESSAGE)),
                gpus);
    }

    /** What {@code one} has and {@code other} lacks, with one entry for all the GPUs of which the same is said. */
    private static List<HistoryEntry> missing(
            InventoryStatus one, InventoryStatus other, Function<Finding, HistoryEntry> entryOf) {
        Set<Key> known = other.findings().stream().flatMap(History::keys).collect(toCollection(HashSet::new));
        Map<HistoryEntry, Set<String>> gpus = new LinkedHashMap<>();
        for (Finding finding : one.findings()) {
            for (Key key : keys(finding).toList()) {
                if (known.add(key)) {
                    gpus.computeIfAbsent(entryOf.apply(finding), absent -> new HashSet<>())
                            .add(key.gpu());
                }
            }
        }
        return gpus.entrySet().stream()
                .map(same -> about(
                        same.getKey(),
                        one.gpus().stream()
                                .filter(gpu -> same.getValue().contains(gpu.id()))
                                .toList()))
                .toList();
    }

    private static HistoryEntry about(HistoryEntry entry, List<Gpu> gpus) {
        return new HistoryEntry(
                entry.time(),
                entry.change(),
                entry.reason(),
                entry.severity(),
                gpus.stream().map(Gpu::id).toList(),
                entry.message(),
                gpus.stream().flatMap(gpu -> gpu.card().stream()).toList());
    }

    private static Stream<Key> keys(Finding finding) {
        return (finding.gpuIds().isEmpty() ? Stream.of("") : finding.gpuIds().stream())
                .filter(gpu -> finding.troubling())
                .map(gpu -> new Key(finding.reason(), gpu));
    }
}
