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
public record CohortOffer(Cohort.Traits traits, Offer offer, Multiset<Long> free) {

    public VendorView gpus() {
        return offer.gpus();
    }

    public static @Nullable Long totalFree(List<CohortOffer> cohortOffers) {
        return podsThatFit(cohortOffers, 1);
    }

    public static @Nullable Long podsThatFit(List<CohortOffer> cohortOffers, int devicesEach) {
        return levels(cohortOffers)
                .map(level -> level.getKey() / devicesEach * level.getValue())
                .reduce(Long::sum)
                .orElse(null);
    }

    public static @Nullable Long largestFree(List<CohortOffer> cohortOffers) {
        return levels(cohortOffers).map(Map.Entry::getKey).reduce(Math::max).orElse(null);
    }

    private static Stream<Map.Entry<Long, Integer>> levels(List<CohortOffer> cohortOffers) {
        return cohortOffers.stream()
                .filter(cohortOffer -> cohortOffer.offer.name().isPresent())
                .flatMap(cohortOffer -> cohortOffer.free.counts().entrySet().stream());
    }

    /** Where a device plugin and DRA offer the same GPUs, they count once: as the plugin's. */
    public static List<CohortOffer> withoutOverlap(List<CohortOffer> plugins, List<CohortOffer> claims) {
        return Stream.concat(
                        plugins.stream(),
                        claims.stream()
                                .filter(cohortOffer -> plugins.stream()
                                        .noneMatch(other -> other.gpus().vendor()
                                                == cohortOffer.gpus().vendor())))
                .toList();
    }
}
