package io.gpuinventory.ledger;

import java.time.Instant;
import java.util.HashMap;
import java.util.List;
import java.util.Map;

/** The nodes whose results change at a time, with no event to say so. */
final class NodeTimers {
    private final Map<String, Instant> times = new HashMap<>();

    /** Returns whether the time is still to come, and then makes the node due when it does. */
    boolean waitUntil(String node, Instant time, Instant now) {
        if (now.isBefore(time)) {
            times.merge(node, time, (one, other) -> one.isBefore(other) ? one : other);
        }
        return now.isBefore(time);
    }

    void cancel(String node) {
        times.remove(node);
    }

    List<String> due(Instant now) {
        return times.entrySet().stream()
                .filter(alarm -> !now.isBefore(alarm.getValue()))
                .map(Map.Entry::getKey)
                .toList();
    }
}
