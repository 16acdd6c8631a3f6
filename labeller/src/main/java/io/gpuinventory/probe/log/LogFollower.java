package io.gpuinventory.probe.log;

import io.gpuinventory.facts.LogFacts;
import io.gpuinventory.facts.LogLine;
import io.gpuinventory.host.HostFiles;
import io.gpuinventory.host.LogReader;
import io.gpuinventory.host.UnreadableException;
import io.gpuinventory.probe.Attributes;
import io.gpuinventory.time.Deadline;
import io.gpuinventory.time.Threads;
import io.gpuinventory.time.Ticker;
import java.io.IOException;
import java.time.Duration;
import java.time.temporal.ChronoUnit;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicLong;
import org.jspecify.annotations.Nullable;

/** Reads a kernel log on a thread of its own until it is closed. A log that cannot be read is tried again. */
public final class LogFollower implements AutoCloseable {
    private static final Duration LONGEST_BACKLOG = Duration.ofSeconds(10);
    private static final long POLL_MILLIS = 250;
    private static final int LONGEST_RETRY_SECONDS = 10;

    /** The device has no end to reach. It is taken to have given all that it holds after this long without a record. */
    private static final long SILENCE_MILLIS = 100;

    private final KernelLog log;
    private final Runnable onEvent;
    private final LogDigest digest;
    private final Thread thread;
    private final CountDownLatch backlogRead = new CountDownLatch(1);
    private final AtomicLong records = new AtomicLong();
    private int retrySeconds;
    private volatile boolean waitingForDevice;
    private volatile @Nullable UnreadableException unread;

    LogFollower(KernelLog log, Runnable onEvent) {
        this.log = log;
        this.onEvent = onEvent;
        digest = new LogDigest(log.ticker.now());
        thread = Threads.daemon("kernel-log", this::run);
    }

    LogFollower start() {
        thread.start();
        return this;
    }

    /** Returns when what the log held at the start has been read, or has proved unreadable, or after ten seconds. */
    public void awaitBacklog() {
        Deadline limit = Ticker.SYSTEM.in(LONGEST_BACKLOG);
        try {
            long before = -1;
            while (!backlogRead.await(SILENCE_MILLIS, TimeUnit.MILLISECONDS)) {
                long now = records.get();
                if ((now == before && waitingForDevice) || limit.passed()) {
                    backlogRead.countDown();
                }
                before = now;
            }
        } catch (InterruptedException e) {
            Thread.currentThread().interrupt();
        }
    }

    public LogFacts facts() {
        return digest.facts(log.ticker.now(), unread);
    }

    public Map<KernelLog.Xid, Long> xids() {
        return digest.xids();
    }

    /** How many of the kernel's records have been read, about GPUs or not. */
    public long records() {
        return records.get();
    }

    @Override
    public void close() {
        thread.interrupt();
    }

    private void run() {
        String path = log.path;
        if (path == null) {
            unread = new UnreadableException(UnreadableException.Kind.FAILED, "it is turned off");
            backlogRead.countDown();
            return;
        }
        try {
            while (true) {
                try {
                    readUntilReplaced(path);
                } catch (IOException | UnreadableException e) {
                    unread = e instanceof UnreadableException known
                            ? known
                            : new UnreadableException(
                                    UnreadableException.Kind.FAILED, "cannot read " + path + ": " + e.getMessage());
                    backlogRead.countDown();
                    retrySeconds = Math.min(retrySeconds + 1, LONGEST_RETRY_SECONDS);
                    TimeUnit.SECONDS.sleep(retrySeconds);
                }
            }
        } catch (InterruptedException e) {
            Thread.currentThread().interrupt();
        }
    }

    private void readUntilReplaced(String path) throws IOException, InterruptedException {
        HostFiles files = log.files.get();
        try (LogReader reader =
                files.log(path).orElseThrow(() -> UnreadableException.malformed(path, "does not exist"))) {
            unread = null;
            retrySeconds = 0;
            digest.restart(log.ticker.now());
            Optional<Duration> booted = new Attributes(files).uptime().map(log.ticker.now()::minus);
            while (true) {
                waitingForDevice = reader.waits();
                Optional<String> line = reader.next();
                waitingForDevice = false;
                if (line.isPresent()) {
                    LogRecord.parse(line.get()).ifPresent(record -> take(record, booted));
                    continue;
                }
                backlogRead.countDown();
                Thread.sleep(POLL_MILLIS);
                if (!reader.current()) {
                    return;
                }
            }
        }
    }

    private void take(LogRecord record, Optional<Duration> booted) {
        records.incrementAndGet();
        log.parse(record.text()).ifPresent(line -> {
            boolean live = backlogRead.getCount() == 0;
            digest.add(new LogFacts.Event(
                    line, record.sequence(), record.micros(), live ? log.ticker.now() : timeOf(record, booted)));
            if (live && line.fault()) {
                log.countFault(line.vendor());
            }
            if (line.effect() != LogLine.Effect.NONE) {
                onEvent.run();
            }
        });
    }

    /** The log's clock drifts from the uptime, so only old records are dated by it. One that cannot be dated has just settled. */
    private Duration timeOf(LogRecord record, Optional<Duration> booted) {
        Duration now = log.ticker.now();
        return booted.map(boot -> boot.plus(record.micros(), ChronoUnit.MICROS))
                .filter(time -> time.compareTo(now) <= 0)
                .orElse(now.minus(LogFacts.SETTLING));
    }
}
