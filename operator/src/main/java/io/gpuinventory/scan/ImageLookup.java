package io.gpuinventory.scan;

import io.gpuinventory.api.image.GpuImageStatus;
import org.jspecify.annotations.Nullable;

/**
 * What a pod or a profile is told of its image.
 *
 * @param answer null if there is none
 * @param reason why there is none, in one word
 */
public record ImageLookup(@Nullable GpuImageStatus answer, String reason, String message) {
    public static final String SCANNING = "Scanning";

    public static ImageLookup of(GpuImageStatus answer) {
        return new ImageLookup(answer, "ImageRead", "The image has been read.");
    }

    public static ImageLookup failed(String reason, String message) {
        return new ImageLookup(null, reason, message);
    }

    static ImageLookup failed(GpuImageStatus.ScanFailure failure) {
        return failed(failure.reason(), failure.message());
    }

    static ImageLookup scanning(GpuImageStatus status) {
        return failed(
                SCANNING,
                status.scan() == null
                        ? "The image waits for other scans to end."
                        : "The image is being read by the Job " + status.scan().job()
                                + ", in the operator's namespace.");
    }

    /** Whether an answer may still come. */
    public boolean pending() {
        return reason.equals(SCANNING);
    }
}
