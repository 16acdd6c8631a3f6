package io.gpuinventory.agent;

import io.gpuinventory.cluster.Metrics;
import io.gpuinventory.facts.LogFacts;
import io.gpuinventory.probe.log.KernelLog;
import io.gpuinventory.probe.log.LogFollower;
import io.gpuinventory.time.Deadline;
import io.gpuinventory.time.Ticker;
import java.time.Duration;
import java.util.concurrent.atomic.AtomicBoolean;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Hands the kernel log's news to the agent: at once, and then no more than once a second however fast they come. */
final class LogWatch implements AutoCloseable {
    private static final Logger LOG = LoggerFactory.getLogger(LogWatch.class);

    private final Ticker ticker;
    private final AtomicBoolean news = new AtomicBoolean();
    private final LogFollower follower;
    private LogFacts facts;
    private Deadline due;

    /** Returns when the backlog is read, so that the first labels take it into account. */
    LogWatch(KernelLog log, Ticker ticker, Runnable onNews) {
        this.ticker = ticker;
        follower = log.follow(() -> {
            if (!news.getAndSet(true)) {
                onNews.run();
            }
        });
        follower.awaitBacklog();
        facts = follower.facts();
        due = ticker.in(Duration.ZERO);
        if (facts.unread() == null) {
            LOG.info("following the kernel log {}, after {} records", log.path().orElseThrow(), follower.records());
        } else {
            LOG.info("the kernel log is not seen: {}", facts.unread().detail());
        }
    }

    /** For the agent's thread alone. */
    LogFacts facts() {
        if (due.passed()) {
            if (news.getAndSet(false)) {
                due = ticker.in(Agent.TICK);
            }
            facts = follower.facts();
        }
        return facts;
    }

    /** Whether the last {@link #facts} will be out of date within seconds, without a call to say so. */
    boolean unsettled() {
        return news.get() || facts.settling();
    }

    void report(Metrics metrics, String node) {
        metrics.gauge(
                "kernel_log_readable",
                "1 while the kernel log is followed.",
                follower.facts().unread() == null ? 1 : 0,
                "node",
                node);
        follower.xids()
                .forEach((xid, count) -> metrics.counter(
                        "xids",
                        "Xids in the kernel log, harmless ones too.",
                        count.doubleValue(),
                        "node",
                        node,
                        "gpu",
                        xid.address().gpuId(),
                        "code",
                        Integer.toString(xid.code())));
    }

    @Override
    public void close() {
        follower.close();
    }
}
