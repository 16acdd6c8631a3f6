package io.gpuinventory.assess;

import io.gpuinventory.api.inventory.Gpu;
import io.gpuinventory.facts.DriverText;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.BiPredicate;

/** Finds each GPU of a probe in the previous inventory, though addresses move when a card fails or is added. */
final class GpuMatcher {
    /** From the surest sign to the weakest. Each is tried on all GPUs before the next. */
    private static final List<BiPredicate<Gpu, Gpu>> SIGNS = List.of(
            (seen, old) -> sameUuid(seen, old) && seen.id().equals(old.id()),
            GpuMatcher::sameUuid,
            // The GPUs of one board share its serial.
            (seen, old) -> sameSerial(seen, old) && seen.id().equals(old.id()),
            GpuMatcher::sameSerial,
            (seen, old) -> seen.id().equals(old.id())
                    && (seen.deviceId() == null
                            || old.deviceId() == null
                            || seen.deviceId().equals(old.deviceId())),
            (seen, old) -> seen.deviceId() != null && seen.deviceId().equals(old.deviceId()));

    private final Map<String, Gpu> earlierById = new HashMap<>();
    private final List<Gpu> unpaired;

    /** Both lists are of one vendor. */
    GpuMatcher(List<Gpu> seen, List<Gpu> earlier) {
        unpaired = new ArrayList<>(earlier);
        for (BiPredicate<Gpu, Gpu> sign : SIGNS) {
            for (Gpu gpu : seen) {
                if (!earlierById.containsKey(gpu.id())) {
                    unpaired.stream()
                            .filter(old -> sign.test(gpu, old))
                            .findFirst()
                            .ifPresent(old -> {
                                earlierById.put(gpu.id(), old);
                                unpaired.remove(old);
                            });
                }
            }
        }
    }

    /** The same card, or one of its model that it has replaced. */
    Optional<Gpu> earlier(Gpu seen) {
        return Optional.ofNullable(earlierById.get(seen.id()));
    }

    /** Those that nothing of the probe stands for. */
    List<Gpu> absent() {
        return unpaired;
    }

    /** The card whose place this one has taken, of its model or of another. */
    Optional<Gpu> replacedBy(Gpu seen) {
        return earlier(seen).isPresent()
                ? earlier(seen).filter(old -> replaces(seen, old))
                : unpaired.stream().filter(old -> old.id().equals(seen.id())).findFirst();
    }

    static boolean replaces(Gpu seen, Gpu old) {
        if (seen.uuid() != null && old.uuid() != null) {
            return !sameUuid(seen, old);
        }
        return seen.serial() != null && old.serial() != null && !sameSerial(seen, old);
    }

    /** It speaks only where there are no UUIDs to compare. */
    private static boolean sameSerial(Gpu seen, Gpu old) {
        return (seen.uuid() == null || old.uuid() == null)
                && seen.serial() != null
                && seen.serial().equals(old.serial());
    }

    private static boolean sameUuid(Gpu seen, Gpu old) {
        return seen.uuid() != null && DriverText.sameUuid(seen.uuid(), old.uuid());
    }
}
