package io.gpuinventory.scan;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNullElse;

import io.gpuinventory.api.Api;
import io.gpuinventory.api.image.GpuImage;
import io.gpuinventory.api.image.GpuImageSpec;
import io.gpuinventory.api.image.GpuImageStatus;
import io.gpuinventory.image.layer.Digest;
import io.gpuinventory.image.source.Reference;
import java.time.Instant;
import java.util.Locale;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/**
 * What the operator keeps of a GpuImage.
 *
 * @param requestedBy a namespace; empty if a profile asked for it
 */
public record StoredImage(String name, String uid, Reference reference, String requestedBy, GpuImageStatus status) {
    private static final int READABLE_LENGTH = 36;

    /** Enough that no tenant can find a second name with the same hash. */
    private static final int HASH_LENGTH = 24;

    /** Empty for one that the operator did not make, or whose spec someone has changed. */
    public static Optional<StoredImage> of(GpuImage image) {
        String name = image.getMetadata().getName();
        return Optional.ofNullable(image.getSpec())
                .map(GpuImageSpec::reference)
                .flatMap(Reference::parse)
                .filter(reference -> nameFor(reference).equals(name))
                .map(reference -> new StoredImage(
                        name,
                        image.getMetadata().getUid(),
                        reference,
                        requireNonNullElse(image.getSpec().requestedBy(), ""),
                        requireNonNullElse(image.getStatus(), GpuImageStatus.UNREAD)));
    }

    /** The end of the repository and the tag, for people, and a hash of the whole reference. */
    public static String nameFor(Reference reference) {
        String readable = (reference.repository().replaceFirst(".*/", "") + "-"
                        + requireNonNullElse(reference.tag(), ""))
                .toLowerCase(Locale.ROOT)
                .replaceAll("[^a-z0-9]+", "-");
        return readable.substring(0, Math.min(readable.length(), READABLE_LENGTH))
                        .replaceFirst("-$", "") + "-"
                + Digest.of(reference.toString().getBytes(UTF_8)).hex().substring(0, HASH_LENGTH);
    }

    public StoredImage with(GpuImageStatus newStatus) {
        return new StoredImage(name, uid, reference, requestedBy, newStatus);
    }

    /** Whether this release has read what the name stood for at that time, or later. A digest always stands for the same. */
    boolean readSince(Instant time) {
        return digestToKeep().isPresent()
                && (reference.digest() != null || !timeOf(status.readAt()).isBefore(time));
    }

    /** The failure of a scan that began at that time, or later. */
    Optional<GpuImageStatus.ScanFailure> failureSince(Instant time) {
        return Optional.ofNullable(status.failure())
                .filter(failure -> !timeOf(failure.startedAt()).isBefore(time));
    }

    /** Whether a scan has failed, and it is too early for the next. */
    boolean backsOffAt(Instant time) {
        return status.failure() != null && timeOf(status.failure().retryAt()).isAfter(time);
    }

    /** The digest at which a scan need not read the image again. */
    public Optional<String> digestToKeep() {
        return Optional.ofNullable(status.digest()).filter(digest -> ScanReport.SCANNER.equals(status.scanner()));
    }

    static Instant timeOf(@Nullable String text) {
        return Api.time(text).orElse(Instant.EPOCH);
    }
}
