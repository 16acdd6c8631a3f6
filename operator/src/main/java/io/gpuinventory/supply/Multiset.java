package io.gpuinventory.supply;

import java.util.Collections;
import java.util.HashMap;
import java.util.Map;

/** How often each value occurs, kept up as values come and go. */
public final class Multiset<T> {
    private final Map<T, Integer> counts = new HashMap<>();

    /** @param change how many of the value come; negative for those that go */
    public void count(T value, int change) {
        counts.compute(value, (same, before) -> {
            int after = (before == null ? 0 : before) + change;
            return after == 0 ? null : after;
        });
    }

    public int of(T value) {
        return counts.getOrDefault(value, 0);
    }

    public Map<T, Integer> counts() {
        return Collections.unmodifiableMap(counts);
    }
}
