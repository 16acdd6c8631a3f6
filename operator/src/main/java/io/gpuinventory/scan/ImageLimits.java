package io.gpuinventory.scan;

import io.gpuinventory.api.Api;
import io.gpuinventory.image.source.Reference;
import io.gpuinventory.supply.Multiset;
import java.time.Instant;
import java.util.Collection;
import java.util.HashMap;
import java.util.Map;
import java.util.Optional;
import java.util.function.Function;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;

/** Bounds the number of GpuImages. At a limit, the one that has been unused longest gives way to a new one. */
public final class ImageLimits {
    public static final int PER_NAMESPACE = 200;
    public static final int IN_ALL = 4000;

    /**
     * A GpuImage that may be made.
     *
     * @param requestedBy a namespace; empty for a profile
     * @param displaced the name of one that must be deleted first
     */
    public record NewImage(
            Reference reference,
            String requestedBy,
            @Nullable String displaced) {}

    private final Multiset<String> counts = new Multiset<>();
    private final int total;

    /** The one that has been unused longest, for each namespace. */
    private final Map<String, StoredImage> spare = new HashMap<>();

    ImageLimits(Collection<StoredImage> stored, Predicate<Reference> inUse) {
        total = stored.size();
        for (StoredImage image : stored) {
            counts.count(image.requestedBy(), 1);
            if (!inUse.test(image.reference())) {
                spare.merge(image.requestedBy(), image, ImageLimits::longerUnused);
            }
        }
    }

    /** How many images count against a namespace. */
    int countOf(String namespace) {
        return counts.of(namespace);
    }

    /** Only someone with rights over the whole cluster can write a profile, so a profile's image is never refused. */
    Optional<NewImage> admit(Reference reference, String namespace) {
        boolean profile = namespace.equals(ImageUsers.PROFILES);
        boolean namespaceFull = !profile && counts.of(namespace) >= PER_NAMESPACE;
        if (!namespaceFull && total < IN_ALL) {
            return Optional.of(new NewImage(reference, namespace, null));
        }
        Optional<StoredImage> displaced = namespaceFull
                ? Optional.ofNullable(spare.get(namespace))
                : spare.values().stream().reduce(ImageLimits::longerUnused);
        return Optional.of(new NewImage(
                        reference, namespace, displaced.map(StoredImage::name).orElse(null)))
                .filter(image -> profile || displaced.isPresent());
    }

    private static StoredImage longerUnused(StoredImage one, StoredImage other) {
        Function<StoredImage, Instant> since =
                image -> Api.time(image.status().unusedSince()).orElse(Instant.MAX);
        return since.apply(other).isBefore(since.apply(one)) ? other : one;
    }
}
