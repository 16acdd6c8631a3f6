package io.gpuinventory.image.limit;

import io.gpuinventory.time.Deadline;
import io.gpuinventory.time.Ticker;
import java.time.Duration;

/** What one scan may still spend. The usual limits are far above an image of 30 GB. */
public final class ScanBudget {
    public static final int MAX_DOCUMENT_BYTES = 4 << 20;
    public static final int MAX_LAYERS = 512;
    public static final int MAX_PATH = 4096;
    public static final Duration USUAL_TIME = Duration.ofHours(2);

    private static final long MAX_FILES = 3_000_000;
    private static final long MAX_EXPANDED_BYTES = 512L << 30;
    private static final long MAX_KEPT_BYTES = 64L << 20;

    private final long mostFiles;
    private final long mostBytes;
    private final Duration time;
    private final Deadline deadline;
    private long files;
    private long bytes;
    private long kept;

    public ScanBudget(Duration time) {
        this(MAX_FILES, MAX_EXPANDED_BYTES, time, Ticker.SYSTEM);
    }

    public ScanBudget(long mostFiles, long mostBytes, Duration time, Ticker ticker) {
        this.mostFiles = mostFiles;
        this.mostBytes = mostBytes;
        this.time = time;
        deadline = ticker.in(time);
    }

    public void files(int count) {
        files += count;
        if (files > mostFiles) {
            throw ImageFailure.beyond(mostFiles, "files");
        }
    }

    /** Bytes that come out of a layer or an archive. With 0 it only looks at the clock. */
    public void expanded(long count) {
        bytes += count;
        if (bytes > mostBytes) {
            throw ImageFailure.beyond(mostBytes, "bytes when expanded");
        }
        if (deadline.passed()) {
            throw new ImageFailure(
                    ImageFailure.FailureReason.TOO_LARGE,
                    "the scan has taken more than " + time.toSeconds() + " s, which is the limit");
        }
    }

    /** Memory for what has been found, roughly. */
    public void keep(long count) {
        kept += count;
        if (kept > MAX_KEPT_BYTES) {
            throw ImageFailure.beyond(MAX_KEPT_BYTES, "bytes of paths and targets of GPU code");
        }
    }
}
