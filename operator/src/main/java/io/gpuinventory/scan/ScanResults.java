package io.gpuinventory.scan;

import static java.util.Objects.requireNonNull;

import io.gpuinventory.api.image.GpuImageStatus;
import io.gpuinventory.job.Jobs;
import java.time.Duration;
import java.time.Instant;
import java.util.Collections;
import java.util.List;

/** What the start and the end of a scan do to a GpuImage's status. */
public final class ScanResults {
    private static final Duration FIRST_RETRY = Duration.ofSeconds(30);
    private static final Duration LONGEST_RETRY = Duration.ofMinutes(30);

    private ScanResults() {}

    /** The Job is named in the status before it is made, so that an operator which is killed in between makes the same one. */
    public static GpuImageStatus started(StoredImage image, Instant now) {
        GpuImageStatus status = image.status();
        return status.withScan(
                status.readAt(),
                new GpuImageStatus.RunningScan(
                        Jobs.name("scan", image.name(), image.uid() + " " + now), now.toString()),
                status.failure());
    }

    public static GpuImageStatus cancelled(GpuImageStatus status) {
        return status.withScan(status.readAt(), null, status.failure());
    }

    /** The answer is dated by the scan's start, since a tag may have moved while its image was read. */
    public static GpuImageStatus ended(StoredImage image, ScanReport report, Instant now) {
        GpuImageStatus status = image.status();
        String startedAt = requireNonNull(status.scan()).startedAt();
        if (report.failure() != null) {
            return failed(status, report.failure(), report.describe(), now);
        }
        if (report.equals(ScanReport.UNCHANGED)) {
            return image.digestToKeep().isPresent()
                    ? status.withScan(startedAt, null, null)
                    : failed(
                            status, ScanReport.FAILED, "the scan read nothing, though there is no earlier answer", now);
        }
        return report.asAnswer(status, startedAt);
    }

    private static GpuImageStatus failed(GpuImageStatus status, String reason, String message, Instant now) {
        int earlier = status.failure() == null ? 0 : status.failure().count();
        Duration wait = Collections.min(List.of(LONGEST_RETRY, FIRST_RETRY.multipliedBy(1L << Math.min(earlier, 10))));
        return status.withScan(
                status.readAt(),
                null,
                new GpuImageStatus.ScanFailure(
                        reason,
                        message.isEmpty() ? "the scan gave no cause" : message,
                        requireNonNull(status.scan()).startedAt(),
                        now.plus(wait).toString(),
                        earlier + 1));
    }
}
