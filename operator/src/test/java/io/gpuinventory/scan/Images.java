package io.gpuinventory.scan;

import io.gpuinventory.api.image.GpuImageStatus;
import io.gpuinventory.image.source.Reference;
import java.time.Instant;
import java.util.List;

/** Short ways to give an image its answer. */
public final class Images {
    public static final String DIGEST = "sha256:" + "ab".repeat(32);

    private Images() {}

    /** @param targets with spaces between */
    public static ScanReport report(String targets) {
        return report(targets, null);
    }

    public static ScanReport report(String targets, String cuda) {
        return new ScanReport(
                null, "decided by libtorch_cuda.so", DIGEST, "HasCode", List.of(targets.split(" ")), cuda, null, null);
    }

    public static GpuImageStatus answer(String targets, String cuda) {
        return report(targets, cuda).asAnswer(GpuImageStatus.UNREAD, null);
    }

    /** Runs a whole scan in no time. */
    public static void scan(ImageBook book, String name, ScanReport report, Instant now) {
        StoredImage image = find(book, name, "");
        StoredImage running = image.with(ScanResults.started(image, now));
        book.stored(image.name(), running.with(ScanResults.ended(running, report, now)));
    }

    /** The book's record of it, or a new one. */
    static StoredImage find(ImageBook book, String name, String namespace) {
        Reference reference = Reference.parse(name).orElseThrow();
        return book.all().stream()
                .filter(image -> image.reference().equals(reference))
                .findFirst()
                .orElse(new StoredImage(
                        StoredImage.nameFor(reference), "uid", reference, namespace, GpuImageStatus.UNREAD));
    }
}
