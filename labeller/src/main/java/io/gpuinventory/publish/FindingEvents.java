package io.gpuinventory.publish;

import io.fabric8.kubernetes.client.KubernetesClient;
import io.gpuinventory.api.PlainText;
import io.gpuinventory.api.inventory.GpuInventory;
import io.gpuinventory.api.inventory.HistoryEntry;
import io.gpuinventory.api.inventory.InventoryStatus;
import io.gpuinventory.cluster.Events;
import java.time.Instant;
import java.util.Comparator;
import org.jspecify.annotations.Nullable;

/** Turns what is new in an inventory's history into Events on the inventory. */
final class FindingEvents {
    /** The history has the rest. */
    private static final int MAX_AT_ONCE = 3;

    private FindingEvents() {}

    static void announce(
            KubernetesClient client,
            String name,
            String uid,
            @Nullable InventoryStatus before,
            InventoryStatus after,
            Instant now) {
        after.history().stream()
                .filter(entry -> before == null || !before.history().contains(entry))
                .sorted(Comparator.comparing(entry -> !HistoryEntry.BEGAN.equals(entry.change())))
                .limit(MAX_AT_ONCE)
                .forEach(entry -> Events.record(client, GpuInventory.class, notice(name, uid, entry, after), now));
    }

    private static Events.Notice notice(String name, String uid, HistoryEntry entry, InventoryStatus status) {
        String reason = String.valueOf(entry.reason());
        String where = entry.gpuIds().isEmpty() ? "the host" : PlainText.firstFew(entry.gpuIds());
        if (reason.equals(entry.change())) {
            return new Events.Notice(name, uid, false, reason, "On " + where + ": " + entry.message());
        }
        if (!HistoryEntry.BEGAN.equals(entry.change())) {
            return new Events.Notice(name, uid, false, reason + "Ended", reason + " has ended on " + where + ".");
        }
        String details = status.findings().stream()
                .filter(finding -> finding.reason().equals(reason)
                        && (entry.gpuIds().isEmpty()
                                || finding.gpuIds().contains(entry.gpuIds().get(0))))
                .findFirst()
                .map(finding -> finding.message() + " " + finding.remedy())
                .orElse(entry.message());
        return new Events.Notice(name, uid, true, reason, "On " + where + ": " + details);
    }
}
