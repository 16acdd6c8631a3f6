package io.gpuinventory.controller;

import static java.util.Objects.requireNonNull;

import io.fabric8.kubernetes.client.KubernetesClient;
import io.gpuinventory.cluster.Metrics;
import io.gpuinventory.ledger.Ledger;
import io.gpuinventory.ledger.LedgerChanges;
import io.gpuinventory.time.Threads;
import io.gpuinventory.time.Ticker;
import java.time.Duration;
import java.time.InstantSource;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.RejectedExecutionException;
import java.util.concurrent.Semaphore;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicLong;
import java.util.function.BooleanSupplier;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Settles the ledger after each change, lets each controller queue its keys, and runs them. */
public final class ControllerManager implements AutoCloseable {
    private static final Logger LOG = LoggerFactory.getLogger(ControllerManager.class);
    private static final Duration AFTER_A_BUG = Duration.ofSeconds(30);
    private static final long GATHER_MILLIS = 20;

    /** The ledger's alarms are looked at this often. */
    private static final long TICK_MILLIS = 1000;

    private final ControllerContext context;
    private final WorkQueue queue;
    private final OperatorProblems problems;
    private final Map<WorkQueue.Lane, Controller> controllers = new LinkedHashMap<>();
    private final Semaphore wake = new Semaphore(0);
    private final AtomicLong changes = new AtomicLong(1);
    private final ExecutorService workers = Executors.newCachedThreadPool(task -> Threads.daemon("reconcile", task));
    private final List<Thread> threads = List.of(
            Threads.daemon("dispatch", this::dispatchEachChange), Threads.daemon("work-queue", this::runEachKey));
    private volatile long dispatched;

    /** @param leading asked before every write */
    public ControllerManager(
            KubernetesClient client, Ledger ledger, InstantSource clock, Ticker ticker, BooleanSupplier leading) {
        var cache = new ClusterCache(client, ledger, this::changed, ticker);
        queue = new WorkQueue(ticker);
        problems = new OperatorProblems(cache, ledger, queue);
        context = new ControllerContext(
                cache,
                ledger,
                new ApiWriter(client, cache::wrote, cache::renewWatches, ticker, leading),
                problems::list,
                clock,
                ticker);
    }

    public ControllerContext context() {
        return context;
    }

    /** Before the start. */
    public ControllerManager add(Controller controller) {
        Controller.Settings settings = controller.settings();
        controllers.put(queue.lane(settings, () -> context.cache().current(settings.needs())), controller);
        return this;
    }

    public void start() {
        threads.forEach(Thread::start);
        wake.release();
    }

    /** Whether every change has been dealt with, and nothing is left to write. */
    public boolean settled() {
        long seen = dispatched;
        return queue.isEmpty() && seen == changes.get();
    }

    public boolean alive() {
        return threads.stream().noneMatch(thread -> thread.getState() == Thread.State.TERMINATED);
    }

    public void report(Metrics metrics) {
        queue.report(metrics);
        problems.report(metrics);
        controllers.values().forEach(controller -> controller.report(metrics));
    }

    /** Waits a moment for writes that are under way, which must not outlive the client. */
    @Override
    public void close() {
        threads.forEach(Thread::interrupt);
        workers.shutdownNow();
        controllers.values().forEach(Controller::close);
        context.cache().close();
        try {
            workers.awaitTermination(2, TimeUnit.SECONDS);
        } catch (InterruptedException e) {
            Thread.currentThread().interrupt();
        }
    }

    void dispatch() {
        long upTo = changes.get();
        LedgerChanges touched = context.cache().settle(context.clock().instant());
        problems.update();
        controllers.forEach((lane, controller) -> {
            try {
                controller.enqueue(touched, lane);
            } catch (RuntimeException e) {
                LOG.error(
                        "cannot queue the keys of the {} controller",
                        controller.settings().kind(),
                        e);
            }
        });
        dispatched = upTo;
    }

    /** Runs one key on the caller's thread. Returns false if none may run now. */
    boolean runNext() {
        Optional<WorkQueue.Work> work = queue.poll();
        work.ifPresent(this::run);
        return work.isPresent();
    }

    private void run(WorkQueue.Work work) {
        Controller controller = requireNonNull(controllers.get(work.lane()));
        Optional<Duration> retry = Optional.of(AFTER_A_BUG);
        try {
            retry = controller.reconcile(work.key(), work.lane());
        } catch (RuntimeException e) {
            LOG.error("cannot work out the {} {}", controller.settings().kind(), work.key(), e);
        } catch (InterruptedException e) {
            Thread.currentThread().interrupt();
        } finally {
            queue.done(work, retry);
        }
    }

    private void changed() {
        changes.incrementAndGet();
        if (wake.availablePermits() == 0) {
            wake.release();
        }
    }

    private void dispatchEachChange() {
        try {
            while (true) {
                if (wake.tryAcquire(TICK_MILLIS, TimeUnit.MILLISECONDS)) {
                    Thread.sleep(GATHER_MILLIS);
                    wake.drainPermits();
                }
                dispatch();
            }
        } catch (InterruptedException e) {
            Thread.currentThread().interrupt();
        }
    }

    private void runEachKey() {
        try {
            while (true) {
                WorkQueue.Work work = queue.take();
                workers.execute(() -> run(work));
            }
        } catch (InterruptedException | RejectedExecutionException e) {
            Thread.currentThread().interrupt();
        }
    }
}
