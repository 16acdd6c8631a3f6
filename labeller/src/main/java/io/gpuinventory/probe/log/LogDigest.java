package io.gpuinventory.probe.log;

import io.gpuinventory.facts.LogFacts;
import io.gpuinventory.facts.LogLine;
import io.gpuinventory.facts.PciAddress;
import io.gpuinventory.facts.Symptom;
import io.gpuinventory.host.UnreadableException;
import java.time.Duration;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** Keeps the latest event of each kind for each GPU, and counts Xids, in memory that no storm can grow. */
final class LogDigest {
    static final int MAX_KINDS = 1024;

    /** Without the event's own numbers, so that a repeat takes the place of the one before. */
    private record Kind(
            @Nullable PciAddress address,
            LogLine.Effect effect,
            @Nullable Symptom symptom) {}

    private final Map<Kind, LogFacts.Event> latest = new LinkedHashMap<>();
    private final Map<KernelLog.Xid, Long> xids = new HashMap<>();
    private Duration opened;
    private long lastCounted = -1;

    LogDigest(Duration opened) {
        this.opened = opened;
    }

    synchronized void add(LogFacts.Event event) {
        LogLine line = event.line();
        // A log that is opened again starts with records that were counted.
        if (line.xid() != null && line.address() != null && event.sequence() > lastCounted) {
            lastCounted = event.sequence();
            var xid = new KernelLog.Xid(line.address(), line.xid());
            if (xids.size() < MAX_KINDS || xids.containsKey(xid)) {
                xids.merge(xid, 1L, Long::sum);
            }
        }
        if (line.effect() == LogLine.Effect.NONE) {
            return;
        }
        var kind = new Kind(line.address(), line.effect(), line.symptom());
        latest.remove(kind);
        latest.put(kind, event);
        if (latest.size() > MAX_KINDS) {
            // Warnings must not push a fault out.
            latest.remove(latest.entrySet().stream()
                    .filter(old -> !old.getValue().line().fault())
                    .map(Map.Entry::getKey)
                    .findFirst()
                    .orElseGet(() -> latest.keySet().iterator().next()));
        }
    }

    synchronized void restart(Duration now) {
        latest.clear();
        opened = now;
    }

    synchronized LogFacts facts(Duration now, @Nullable UnreadableException unread) {
        return new LogFacts(List.copyOf(latest.values()), opened, now, unread);
    }

    synchronized Map<KernelLog.Xid, Long> xids() {
        return Map.copyOf(xids);
    }
}
