package io.gpuinventory.image.limit;

import io.gpuinventory.time.Deadline;
import io.gpuinventory.time.Ticker;
import java.time.Duration;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicLong;

/** What one scan may still spend, on all its threads together. The usual limits are far above an image of 30 GB. */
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
    private final AtomicLong files = new AtomicLong();
    private final AtomicLong bytes = new AtomicLong();
    private final AtomicLong kept = new AtomicLong();
    private final CountDownLatch ended = new CountDownLatch(1);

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
        if (files.addAndGet(count) > mostFiles) {
            throw ImageFailure.beyond(mostFiles, "files");
        }
    }

    /** Bytes that come out of a layer or an archive. With 0 it only looks at the clock. */
    public void expanded(long count) {
        if (bytes.addAndGet(count) > mostBytes) {
            throw ImageFailure.beyond(mostBytes, "bytes when expanded");
        }
        if (ended.getCount() == 0) {
            throw ImageFailure.unreadable("the scan has ended");
        }
        if (deadline.passed()) {
            throw new ImageFailure(
                    ImageFailure.FailureReason.TOO_LARGE,
                    "the scan has taken more than " + time.toSeconds() + " s, which is the limit");
        }
    }

    /** Memory for what has been found, roughly. */
    public void keep(long count) {
        if (kept.addAndGet(count) > MAX_KEPT_BYTES) {
            throw ImageFailure.beyond(MAX_KEPT_BYTES, "bytes of paths and targets of GPU code");
        }
    }

    /** Waits before a retry, but never past the time limit. */
    public void pause(Duration wait) {
        try {
            var unused = ended.await(deadline.millisLeftUpTo(wait), TimeUnit.MILLISECONDS);
        } catch (InterruptedException e) {
            Thread.currentThread().interrupt();
            end();
        }
        expanded(0);
    }

    /** Stops the threads that still read, once one of them has failed. */
    public void end() {
        ended.countDown();
    }
}
