package io.gpuinventory.probe.log;

import io.gpuinventory.facts.LogFacts;
import io.gpuinventory.facts.LogLine;
import io.gpuinventory.facts.PciAddress;
import io.gpuinventory.facts.Symptom;
import io.gpuinventory.host.UnreadableException;
import java.time.Duration;
import java.util.Comparator;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Keeps the latest event of each kind for each GPU, and the first that is a fault, and counts Xids, in memory that no storm can grow. */
final class LogDigest {
    static final int MAX_KINDS = 1024;

    /** Without the event's own numbers, so that a repeat takes the place of the one before. */
    private record EventKey(
            @Nullable PciAddress address,
            LogLine.Effect effect,
            @Nullable Symptom symptom) {}

    private final Map<EventKey, LogFacts.Event> latest = new LinkedHashMap<>();
    private final Map<EventKey, LogFacts.Event> firstFaults = new HashMap<>();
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
        var kind = new EventKey(line.address(), line.effect(), line.symptom());
        var counted = new LogFacts.Event(line, event.sequence(), event.micros(), event.at(), relapses(event));
        latest.remove(kind);
        latest.put(kind, counted);
        if (line.fault()) {
            firstFaults.putIfAbsent(kind, counted);
        } else if (line.effect() == LogLine.Effect.MENDS) {
            firstFaults.keySet().removeIf(first -> Objects.equals(first.address(), line.address()));
        }
        if (latest.size() > MAX_KINDS) {
            // Warnings must not push a fault out.
            EventKey oldest = latest.entrySet().stream()
                    .filter(old -> !old.getValue().line().fault())
                    .map(Map.Entry::getKey)
                    .findFirst()
                    .orElseGet(() -> latest.keySet().iterator().next());
            latest.remove(oldest);
            firstFaults.remove(oldest);
        }
    }

    synchronized void restart(Duration now) {
        latest.clear();
        firstFaults.clear();
        opened = now;
    }

    synchronized LogFacts facts(Duration now, @Nullable UnreadableException unread) {
        List<LogFacts.Event> events = Stream.concat(firstFaults.values().stream(), latest.values().stream())
                .distinct()
                .sorted(Comparator.comparingLong(LogFacts.Event::sequence))
                .toList();
        return new LogFacts(events, opened, now, unread);
    }

    synchronized Map<KernelLog.Xid, Long> xids() {
        return Map.copyOf(xids);
    }

    private int relapses(LogFacts.Event event) {
        if (!event.line().fault()) {
            return 0;
        }
        int relapses = 0;
        boolean failed = false;
        for (LogFacts.Event old : latest.values()) {
            if (Objects.equals(old.line().address(), event.line().address())) {
                if (old.line().fault()) {
                    failed = true;
                    relapses = old.relapses();
                } else if (failed && old.line().effect() == LogLine.Effect.MENDS) {
                    failed = false;
                    relapses = event.at().minus(old.at()).compareTo(LogFacts.WARNINGS_LAST) < 0 ? relapses + 1 : 0;
                }
            }
        }
        return relapses;
    }
}
