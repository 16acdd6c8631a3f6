package io.gpuinventory.ledger;

import io.gpuinventory.api.fleet.PoolSpec;
import io.gpuinventory.pool.PoolNames;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/** Which name each pool has, and which names a change concerns. */
final class PoolRegister {
    private final Map<String, PoolSpec> stored = new HashMap<>();
    private final Set<PoolSpec> changed = new HashSet<>();
    private Map<String, PoolSpec> named = Map.of();
    private boolean storedChanged;

    /** @param spec null for a GpuPool that has none, or is gone */
    void stored(String name, @Nullable PoolSpec spec) {
        storedChanged |= !Objects.equals(spec, spec == null ? stored.remove(name) : stored.put(name, spec));
    }

    void membersChanged(PoolSpec pool) {
        changed.add(pool);
    }

    /** Names the pools that there are now. Returns the names whose pool has changed, come or gone. */
    Set<String> settle(Set<PoolSpec> pools) {
        if (!storedChanged && changed.isEmpty()) {
            return Set.of();
        }
        Map<String, PoolSpec> before = named;
        if (storedChanged || !pools.equals(Set.copyOf(before.values()))) {
            named = PoolNames.assign(pools, List.of(stored, before));
        }
        Set<String> touched = new HashSet<>();
        for (Map<String, PoolSpec> names : List.of(before, named)) {
            names.forEach((name, spec) -> {
                if (changed.contains(spec) || !Objects.equals(before.get(name), named.get(name))) {
                    touched.add(name);
                }
            });
        }
        changed.clear();
        storedChanged = false;
        return touched;
    }

    Set<String> names() {
        return named.keySet();
    }

    Optional<PoolSpec> named(String name) {
        return Optional.ofNullable(named.get(name));
    }
}
