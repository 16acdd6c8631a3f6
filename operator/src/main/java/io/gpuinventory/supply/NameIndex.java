package io.gpuinventory.supply;

import java.util.Collections;
import java.util.HashMap;
import java.util.Map;
import java.util.Set;
import java.util.SortedSet;
import java.util.TreeSet;

/** Names filed under keys, in order. A key under which nothing is filed takes no room. */
public final class NameIndex {
    private final Map<String, SortedSet<String>> names = new HashMap<>();

    public void file(String key, String name, boolean present) {
        if (present) {
            names.computeIfAbsent(key, absent -> new TreeSet<>()).add(name);
        } else {
            names.computeIfPresent(key, (same, filed) -> filed.remove(name) && filed.isEmpty() ? null : filed);
        }
    }

    public Set<String> of(String key) {
        return names.getOrDefault(key, Collections.emptySortedSet());
    }

    public Set<String> keys() {
        return names.keySet();
    }
}
