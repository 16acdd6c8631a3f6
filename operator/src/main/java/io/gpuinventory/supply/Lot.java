package io.gpuinventory.supply;

import io.gpuinventory.view.VendorView;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * One offer of a whole cohort. The sums are null where nothing is advertised, and so nothing can be counted.
 *
 * @param free how many nodes have each number of free devices
 */
public record Lot(Cohort.Traits traits, Offer offer, Tally<Long> free) {

    public VendorView gpus() {
        return offer.gpus();
    }

    public static @Nullable Long totalFree(List<Lot> lots) {
        return podsThatFit(lots, 1);
    }

    public static @Nullable Long podsThatFit(List<Lot> lots, int devicesEach) {
        return levels(lots)
                .map(level -> level.getKey() / devicesEach * level.getValue())
                .reduce(Long::sum)
                .orElse(null);
    }

    public static @Nullable Long largestFree(List<Lot> lots) {
        return levels(lots).map(Map.Entry::getKey).reduce(Math::max).orElse(null);
    }

    private static Stream<Map.Entry<Long, Integer>> levels(List<Lot> lots) {
        return lots.stream()
                .filter(lot -> lot.offer.name().isPresent())
                .flatMap(lot -> lot.free.counts().entrySet().stream());
    }

    /** Where a device plugin and DRA offer the same GPUs, they count once: as the plugin's. */
    public static List<Lot> withoutOverlap(List<Lot> plugins, List<Lot> claims) {
        return Stream.concat(
                        plugins.stream(),
                        claims.stream()
                                .filter(lot -> plugins.stream()
                                        .noneMatch(other -> other.gpus().vendor()
                                                == lot.gpus().vendor())))
                .toList();
    }
}
