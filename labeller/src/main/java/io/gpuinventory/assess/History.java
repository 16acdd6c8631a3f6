package io.gpuinventory.assess;

import static java.util.Objects.requireNonNullElse;
import static java.util.stream.Collectors.toCollection;

import io.gpuinventory.api.PlainText;
import io.gpuinventory.api.inventory.Finding;
import io.gpuinventory.api.inventory.HistoryEntry;
import io.gpuinventory.api.inventory.InventoryStatus;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.Function;
import java.util.stream.Stream;

/** Notes each Error and Warning that begins or ends. */
final class History {
    static final int MAX_ENTRIES = 20;
    private static final int MAX_MESSAGE = 100;

    /** @param gpu empty for the host */
    private record Key(String reason, String gpu) {}

    private History() {}

    static List<HistoryEntry> after(InventoryStatus previous, List<Finding> findings, String now) {
        List<HistoryEntry> history = new ArrayList<>(previous.history());
        history.addAll(missing(
                previous.findings(),
                findings,
                finding -> new HistoryEntry(
                        now, HistoryEntry.ENDED, finding.reason(), finding.severity(), List.of(), null)));
        history.addAll(missing(
                findings,
                previous.findings(),
                finding -> new HistoryEntry(
                        requireNonNullElse(finding.since(), now),
                        HistoryEntry.BEGAN,
                        finding.reason(),
                        finding.severity(),
                        List.of(),
                        PlainText.line(requireNonNullElse(finding.message(), ""), MAX_MESSAGE))));
        return history.subList(Math.max(0, history.size() - MAX_ENTRIES), history.size());
    }

    /** What {@code these} have and {@code others} lack, with one entry for all the GPUs of which the same is said. */
    private static List<HistoryEntry> missing(
            List<Finding> these, List<Finding> others, Function<Finding, HistoryEntry> entryOf) {
        Set<Key> known = others.stream().flatMap(History::keys).collect(toCollection(HashSet::new));
        Map<HistoryEntry, List<String>> gpus = new LinkedHashMap<>();
        for (Finding finding : these) {
            for (Key key : keys(finding).toList()) {
                if (known.add(key)) {
                    gpus.computeIfAbsent(entryOf.apply(finding), absent -> new ArrayList<>())
                            .add(key.gpu());
                }
            }
        }
        return gpus.entrySet().stream()
                .map(same -> {
                    HistoryEntry entry = same.getKey();
                    return new HistoryEntry(
                            entry.time(),
                            entry.change(),
                            entry.reason(),
                            entry.severity(),
                            same.getValue().stream()
                                    .filter(id -> !id.isEmpty())
                                    .sorted()
                                    .toList(),
                            entry.message());
                })
                .toList();
    }

    private static Stream<Key> keys(Finding finding) {
        return (finding.gpuIds().isEmpty() ? Stream.of("") : finding.gpuIds().stream())
                .filter(gpu -> finding.troubling())
                .map(gpu -> new Key(finding.reason(), gpu));
    }
}
